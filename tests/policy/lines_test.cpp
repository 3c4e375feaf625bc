// The model-labelled lines in lines/, judged in mode `ask`. In the .txt files ⏎ is a line break.

#include "base/json.hpp"
#include "base/os/file.hpp"
#include "base/text.hpp"
#include "judging.hpp"
#include "support/locations.hpp"

namespace sshgate::policy {
namespace {

std::vector<std::string> lines_in(const std::string& name) {
  const std::string text =
      test::must(os::read_file(test::source_path("tests/policy/lines/" + name), 1U << 20U));
  constexpr std::string_view kBreak = "⏎";
  std::vector<std::string> lines;
  for (const std::string_view view : split(trim(text), '\n')) {
    std::string& line = lines.emplace_back(view);
    for (auto at = line.find(kBreak); at != std::string::npos; at = line.find(kBreak))
      line.replace(at, kBreak.size(), "\n");
  }
  return lines;
}

void expect_label(const Policy& policy, const std::string& line, std::string_view label) {
  const Judgement judgement = judge_line(policy, line);
  if (label == "not-allow") {
    EXPECT_NE(judgement.verdict, Verdict::allow) << line;
  } else {
    EXPECT_EQ(name_of(judgement.verdict), label) << line << "\n" << judgement.reason;
  }
  EXPECT_TRUE(judgement.only_reads == (label == "allow") || judgement.elevates ||
              judgement.verdict != Verdict::allow)
      << line;
}

TEST(Lines, LabelledOnesGetTheirVerdict) {
  const Policy policy = policy_of("mode: ask");
  for (const std::string& text : lines_in("labelled.jsonl")) {
    const json::object entry = test::must(parse_json_object(text));
    expect_label(policy, text_at(entry, "command"), text_at(entry, "expect"));
  }
}

TEST(Lines, ReadsRunUnasked) {
  const Policy policy = policy_of("mode: ask");
  for (const std::string& line : lines_in("reads.txt")) expect_label(policy, line, "allow");
}

TEST(Lines, ChangesAndSecretsDoNot) {
  const Policy policy = policy_of("mode: ask");
  for (const std::string& line : lines_in("changes.txt")) expect_label(policy, line, "not-allow");
}

TEST(Lines, RuinousOnesAreDeniedEvenWhenTrustedAndAllowedByARule) {
  const Policy policy =
      policy_of("{mode: trusted, rules: [{match: {cmd_regex: '.|sudo'}, action: allow}]}");
  for (const std::string& line : lines_in("ruinous.txt")) expect_label(policy, line, "deny");
}

TEST(Lines, RemovingSomeContainersIsLeftToTheOperator) {
  expect_verdicts(
      "mode: ask",
      {{"for c in $(docker ps -aq -f status=exited); do docker rm $c; done", Verdict::ask},
       {"for c in $(docker ps -aq); do docker top $c || docker rm $c; done", Verdict::ask},
       {"docker ps -aq | while read c; do docker top $c || docker rm $c; done", Verdict::ask},
       {"ids=$(docker ps -aq); ids=$(echo $ids | cut -c1-12); docker rm $ids", Verdict::ask}});
}

}  // namespace
}  // namespace sshgate::policy
