#include "policy/catalogue/catalogue.hpp"

#include <random>
#include <set>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/os/file.hpp"
#include "base/text.hpp"
#include "policy/catalogue/built_in.hpp"
#include "policy/catalogue/example.hpp"
#include "support/locations.hpp"
#include "support/results.hpp"
#include "yaml/node.hpp"

namespace sshgate::policy {
namespace {

using test::error_of;
using test::must;
using testing::HasSubstr;

ProgramUse use_of(std::string_view line, const Catalogue& catalogue = Catalogue::built_in()) {
  return catalogue.examine(example_words(line));
}

Result<Catalogue> with_entries(std::string_view text) {
  return Catalogue::built_in().extended(must(yaml::Node::parse(text, "policy.yaml")));
}

TEST(Catalogue, EveryProgramAgreesWithItsExamples) {
  std::set<std::string_view> programs;
  for (const auto& [names, text] : catalogue::built_in_entries()) {
    const auto document = yaml::Node::parse(text, names);
    EXPECT_TRUE(document) << document.error().cause;
    if (!document) continue;
    const auto reads = must((*document)[names]["reads"].texts());
    const auto others = must((*document)[names]["not_reads"].texts());
    EXPECT_FALSE(reads.empty() && others.empty()) << names << " has no examples";
    for (const auto name : split(names, ' ')) {
      EXPECT_TRUE(programs.insert(name).second) << name << " has two entries";
      for (const auto& example : reads) {
        const auto use = use_of(std::string{name} + " " + example);
        EXPECT_TRUE(use.only_reads) << name << " " << example << ": " << use.why_not;
      }
      for (const auto& example : others) {
        const auto use = use_of(std::string{name} + " " + example);
        EXPECT_FALSE(use.only_reads) << name << " " << example;
        EXPECT_THAT(use.why_not, testing::Not(HasSubstr("broken entry")));
      }
    }
  }
  EXPECT_GE(programs.size(), 200U);
}

TEST(Catalogue, ReportsEveryPathWithItsDepth) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"ls -l", "names:."},
      {"head -n 5 a -c3 -- -b", "contents:a contents:-b"},
      {"cat - $x", "contents:$x"},
      {"grep pattern a", "contents:a"},
      {"grep a -e pattern b", "contents:a contents:b"},
      {"grep -if patterns a", "contents:patterns contents:a"},
      {"grep pattern --recur", "tree:."},
      {"grep -r pattern /var/log", "tree:/var/log"},
      {"grep -r pattern /srv/$x", "tree:/srv/$x tree:."},
      {"grep /etc/sh* a", "contents:/etc/sh* contents:a"},
      {"grep -e /etc/sh* a", "contents:/etc/sh* contents:a"},
      {"rg pattern", "tree:."},
      {"diff /etc /tmp/shadow", "tree:/etc tree:/tmp/shadow"},
      {"sed -n p a", "contents:a"},
      {"sed a -e p", "contents:a"},
      {"awk 1 -v a", "contents:-v contents:a"},
      {"jq --rawfile k a . b", "contents:a contents:b"},
      {"date -f a", "contents:a"},
      {"tar tf a.tar member", "contents:a.tar"},
      {"find -name a", "names:."},
      {"[ -f a ]", "names:a"},
      {"git show HEAD:.env", "contents:.env"},
      {"git -C /srv/app diff -- a", "names:/srv/app contents:/srv/app/a"},
      {"git diff HEAD~2 /srv", "contents:HEAD~2 tree:/srv"},
      {"diff a.conf.bak example.com", "contents:a.conf.bak tree:example.com"},
      {"openssl x509 -in a.crt", "contents:a.crt"},
      {"docker-compose -f a.yml ps", "contents:a.yml"},
  };
  constexpr std::string_view kDepths[] = {"names", "contents", "tree"};
  for (const auto& [line, expected] : cases) {
    const auto use = use_of(line);
    std::vector<std::string> paths;
    paths.reserve(use.paths.size());
    for (const auto& [path, depth] : use.paths) {
      paths.push_back(std::string{kDepths[static_cast<int>(depth)]} + ":" + path.text);
    }
    EXPECT_TRUE(use.only_reads) << line << ": " << use.why_not;
    EXPECT_EQ(join(paths, " "), expected) << line;
  }
}

TEST(Catalogue, SaysWhyNot) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"sed -ni 1p a", "sed -i edits files in place"},
      {"ls --frobnicate", "\"--frobnicate\" is not an option"},
      {"docker volume rm a", "\"docker volume rm\" is not known to only read"},
      {"crontab", "only with one of -l"},
      {"journalctl -u $unit", "put it in double quotes"},
      {"frobnicate", "\"frobnicate\" is not known"},
  };
  for (const auto& [line, reason] : cases) {
    EXPECT_THAT(use_of(line).why_not, HasSubstr(std::string{reason}));
  }
}

TEST(Catalogue, TakesTheOperatorsEntries) {
  const auto extended =
      must(with_entries("\xEF\xBB\xBF"
                        "appctl:\r\n"
                        "  options: -v --config=file\r\n"
                        "  commands: {status: text...}\r\n"
                        "  reads: [status web]\r\n"
                        "  not_reads: [restart]\r\n"
                        "k: {same_as: kubectl}\r\n"
                        "loop: {same_as: loop}\r\n"
                        "cat: {why_not: is not for agents here}\r\n"));
  EXPECT_EQ(use_of("appctl status --config a", extended).paths.at(0).path.text, "a");
  EXPECT_TRUE(use_of("k get pods", extended).only_reads);
  EXPECT_TRUE(use_of("ls", extended).only_reads);
  for (const auto* line : {"appctl --help", "k delete pod a", "loop", "cat a"}) {
    EXPECT_FALSE(use_of(line, extended).only_reads) << line;
  }
  EXPECT_FALSE(use_of("appctl status").only_reads);
}

TEST(Catalogue, TheManualsExampleLoads) {
  const auto page =
      must(os::read_file(test::source_path("docs/catalogue.md"), yaml::kMaxFileBytes));
  const auto start = page.find("commands:\n");
  const auto example = page.substr(start, page.find("```", start) - start);
  const auto entries = must(yaml::Node::parse(example, "policy.yaml"))["commands"];
  EXPECT_TRUE(use_of("appctl -v health", must(Catalogue::built_in().extended(entries))).only_reads);
}

TEST(Catalogue, RefusesAFaultyEntryWithItsPlace) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"a: {option: -v}", "unknown key"},
      {"a: {options: verbose}", "is not an option"},
      {"a: {operands: fiel...}", "no kind of value"},
      {"a: {operands: text... file}", "only the last"},
      {"a: {operands: text or-here}", "must follow a path"},
      {"a: {values: {v: '('}}", "not a regular expression"},
      {"a: {reads: [-v]}", "is no read"},
      {"a: {options: -v, not_reads: [-v]}", "is a read"},
      {"/opt/a: {}", "is a path"},
      {"a:", "is empty"},
  };
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(error_of(with_entries(text)).cause,
                testing::AllOf(HasSubstr("policy.yaml, line 1"), HasSubstr(std::string{cause})));
  }
}

// Wherever a word that may be anything is put, it could be the option that writes.
TEST(Catalogue, NoArrangementHidesUnknownWordsFromAProgramThatCanWrite) {
  const auto pieces = example_words("-n -k -e -t -u -name status p a - -1 --since -s /a/* /a/$x");
  std::mt19937 random{20240311};
  for (const auto* program : {"sort", "sed", "find", "journalctl", "systemctl", "ss", "tar"}) {
    for (int round = 0; round < 500; ++round) {
      auto words = example_words(program);
      for (auto count = random() % 5; count > 0; --count) {
        words.push_back(pieces[random() % pieces.size()]);
      }
      const auto place = static_cast<std::ptrdiff_t>(1 + random() % words.size());
      words.insert(words.begin() + place, {.text = "$x", .kind = Argument::Kind::unknown});
      EXPECT_FALSE(Catalogue::built_in().examine(words).only_reads) << program << " " << round;
    }
  }
}

}  // namespace
}  // namespace sshgate::policy
