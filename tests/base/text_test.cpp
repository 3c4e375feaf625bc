#include "base/text.hpp"

#include <gtest/gtest.h>

#include "base/id.hpp"
#include "base/json.hpp"
#include "base/utf8.hpp"
#include "support/results.hpp"

namespace sshgate {
namespace {

TEST(Text, ShellQuoteLeavesOnlyPlainWordsBare) {
  EXPECT_EQ(shell_quote("/srv/app-1"), "/srv/app-1");
  EXPECT_EQ(shell_quote(""), "''");
  EXPECT_EQ(shell_quote("A=1"), "'A=1'");
  EXPECT_EQ(shell_quote("~"), "'~'");
  EXPECT_EQ(shell_quote("it's $x"), "'it'\\''s $x'");
}

TEST(Text, WindowsFilesReadLikeCleanOnes) {
  EXPECT_EQ(normalise_text_file("\uFEFFa\r\nb\rc\r\n"), "a\nb\rc\n");
}

TEST(Text, SuggestsOnlyNearNames) {
  const std::vector<std::string> names = {"web-1", "database", "run"};
  EXPECT_EQ(closest("WEB1", names), "web-1");
  EXPECT_EQ(closest("rnu", names), "run");
  EXPECT_EQ(closest("cache", names), std::nullopt);
}

TEST(Text, TablesAlignAndEscapeTheirCells) {
  EXPECT_EQ(format_table({{"NAME", "NOTE"}, {"é", "a\nb"}, {"web-10", ""}}),
            "NAME    NOTE\né       a\\nb\nweb-10\n");
}

TEST(Utf8, PrintableShowsWhatATerminalWouldHide) {
  EXPECT_EQ(printable("a\x1b[2K\r\n\xff é"), "a\\x1b[2K\\x0d\\n\\xff é");
  EXPECT_EQ(printable(std::string{'\xe2', '\x80', '\xae'}), "\\u{202e}");
  EXPECT_EQ(printable_lines("a\n\tb\a"), "a\n\tb\\x07");
}

TEST(Json, InvalidBytesStillGiveJsonThatParses) {
  const auto text = to_json(json::object{{"out", "a\xff\xc3"}});
  EXPECT_EQ(text_at(test::must(parse_json_object(text)), "out"), "a\uFFFD\uFFFD");
}

TEST(Json, DeepNestingIsRefused) {
  EXPECT_FALSE(parse_json(std::string(1000, '[') + std::string(1000, ']')));
}

TEST(Id, OnlyOurOwnShapeIsAnId) {
  EXPECT_TRUE(is_id(new_id("r"), "r"));
  EXPECT_FALSE(is_id(new_id("g"), "r"));
  EXPECT_FALSE(is_id("r_../../etcx", "r"));
}

}  // namespace
}  // namespace sshgate
