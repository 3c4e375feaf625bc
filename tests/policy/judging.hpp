// Shorthands for the tests of judging. Lines are only ever judged here, never run.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "policy/policy.hpp"
#include "support/results.hpp"

namespace sshgate::policy {

inline void PrintTo(Verdict verdict, std::ostream* stream) { *stream << name_of(verdict); }

inline Policy policy_of(std::string_view yaml) {
  return test::must(Policy::parse(yaml, "policy.yaml"));
}

inline Judgement judge_line(const Policy& policy, std::string_view line,
                            const HostFacts& host = {}) {
  return policy.judge(host, Command{.text = std::string{line}});
}

struct LineCase {
  std::string_view line;
  Verdict expected;
};

inline void expect_verdicts(std::string_view yaml, const std::vector<LineCase>& cases,
                            const HostFacts& host = {}) {
  const Policy policy = policy_of(yaml);
  for (const auto& [line, expected] : cases) {
    const Judgement judgement = judge_line(policy, line, host);
    EXPECT_EQ(judgement.verdict, expected) << line << "\n" << judgement.reason;
  }
}

}  // namespace sshgate::policy
