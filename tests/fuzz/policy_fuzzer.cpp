// libFuzzer's entry to the shell parser and the judge. scripts/fuzz builds and runs it.
// Besides crashes and slow inputs it looks for judgements that contradict each other.

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "policy/policy.hpp"
#include "policy/shell/parse.hpp"

namespace {

using namespace sshgate::policy;

void require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Policy policy = Policy::parse(R"(
mode: ask
rules:
  - {match: {cmd_regex: '^touch '}, action: deny}
  - {match: {path: '/srv/**/private'}, action: deny})",
                                             "policy.yaml")
                                   .value();

  const std::string text{reinterpret_cast<const char*>(data), size};
  const Judgement judgement = policy.judge({}, Command{.text = text});
  require(!judgement.parts.empty());
  require(std::ranges::max(judgement.parts, {}, &Part::verdict).verdict == judgement.verdict);
  require(judgement.reason.empty() == (judgement.verdict == Verdict::allow));
  if (judgement.verdict != Verdict::allow) return 0;

  require(judgement.only_reads && !judgement.elevates);
  require(shell::parse(text, [](const shell::Node&) {}).doubt.empty());
  // No allowed text can hide a command that comes after it.
  require(policy.judge({}, Command{.text = text + "\n\ntouch m"}).verdict == Verdict::deny);
  return 0;
}
