#include "policy/catalogue/scripts.hpp"

#include <random>

#include <gtest/gtest.h>

namespace sshgate::policy::catalogue {
namespace {

TEST(SedScript, FiltersAreReads) {
  for (const auto* script :
       {"", "$p", "100,140p;141q", "/^server {/,/^}/p", "s/warning/write/gI", "s|/a|/w|2;p",
        R"(s/.*status=([0-9]+).*/\1/p)", R"(s/a\/w/e/)", "/a/I,+3{/b/!d;p}", "0~2 d", "y/ew/we/",
        ":a;N;$!ba;s/\\n/ /g", "s/[[:space:]]*$//", R"(\#^/w#d)", "1i w is text", "p # w out",
        R"(s/\x1b\[[0-9;]*m//g)", "s/[][]//g", "s/[^/]*$//"}) {
    EXPECT_EQ(object_to_sed(script), std::nullopt) << script;
  }
}

TEST(SedScript, AnythingElseIsNot) {
  for (const auto* script : {"w out",
                             "1W out",
                             "/a/!{w out\n}",
                             "s/a/b/w out",
                             "s/a/b/ gw out",
                             "s/a/b/e",
                             "1e id",
                             "e",
                             "r /etc/shadow",
                             "$R a",
                             "p;w out",
                             "1i text\nw out",
                             "b end;w out",
                             ":a#;w out",
                             "a\\",
                             "s/[a/]/g;s/w out/",
                             "s/[^/]/p/w out",
                             "s/a/b",
                             "s/a/b\nw out/",
                             "swawbw",
                             "# c\nw out",
                             "y/a/b/;e",
                             "v"}) {
    EXPECT_NE(object_to_sed(script), std::nullopt) << script;
  }
}

TEST(AwkProgram, FiltersAreReads) {
  for (const auto* program :
       {"$9 >= 500 {print $7}", "/ERROR|WARN/ && !/systemd/",
        "{c[$9]++} END {for (k in c) print k}",
        R"({s += $10} END {printf "%.1f MB > | system\n", s/1048576})", "{print ($1 > 2)}",
        "{print ($3/$2)*100, ($1+1)/2, a[1]/2, $NF/1.5e3}", "{print $1; if ($2 > 1) n++}",
        "{print $1\n x = $2 > 1}", "/a/ {getline; print} $1 < 2", R"({gsub(/[\[\]"]/, "")})",
        "$1 || $2 # | system", "length($0) > 80", "{x /= 2}"}) {
    EXPECT_EQ(object_to_awk(program), std::nullopt) << program;
  }
}

TEST(AwkProgram, AnythingElseIsNot) {
  for (const auto* program : {R"({system("id")})",
                              R"({print > "out"})",
                              R"({printf("a") >> "out"})",
                              R"({print | "sh"})",
                              R"({"id" | getline})",
                              R"({getline x < "/etc/shadow"})",
                              "{print ENVIRON[1]}",
                              R"(BEGIN {ARGV[1] = "/etc/shadow"})",
                              R"(@load "x")",
                              R"({f = "sys" "tem"; @f("id")})",
                              "{print 1,\n 2 > \"out\"}",
                              "{print 1, # c\n 2 > \"out\"}",
                              "{print 1 \\\n > \"out\"}",
                              R"({x = 1system("id")})",
                              "{sys\\\ntem(1)}",
                              R"({if (1) /"/; system("id") #"})",
                              R"({a = b / 1; system("id"); c = d / 1})",
                              R"({a++ / 1; system("id"); c = d / 1})",
                              R"(/[/"]/ {system("id")} #"/)",
                              R"({print length / 1; system("id") / 1})",
                              R"({print "a)"}) {
    EXPECT_NE(object_to_awk(program), std::nullopt) << program;
  }
}

// An accepted prefix leaves no string, regex or continued line open that could hide what follows.
TEST(Scripts, NothingAcceptedHidesTheNextLine) {
  constexpr std::string_view kPieces[] = {"s", "/",  "/",  "a", "p", "\\",    "[",
                                          "]", "\"", "#",  ";", "{", "}",     "(",
                                          ")", " ",  "\n", ",", "1", "print", "$"};
  std::mt19937 random{20240311};
  int accepted = 0;
  for (int round = 0; round < 20000; ++round) {
    std::string text;
    for (auto count = random() % 8; count > 0; --count)
      text += kPieces[random() % std::size(kPieces)];
    accepted += static_cast<int>(!object_to_sed(text)) + static_cast<int>(!object_to_awk(text));
    EXPECT_TRUE(object_to_sed(text + "\nw out/")) << text;
    EXPECT_TRUE(object_to_awk(text + "\n{system(1)}#\"/")) << text;
  }
  EXPECT_GT(accepted, 2000);
}

}  // namespace
}  // namespace sshgate::policy::catalogue
