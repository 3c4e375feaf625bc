// Judges effects. Records nothing, and consumes no approval.
#pragma once

#include <map>

#include "gate/call.hpp"

namespace sshgate::gate {

// Null for an effect on no host.
[[nodiscard]] const Target* target_of(const Effect& effect);

[[nodiscard]] policy::Judgement judge_effect(const Call& call, const Effect& effect);

struct JudgedEffect {
  const Effect* effect = nullptr;
  policy::Judgement judgement;
};

struct Ruling {
  policy::Verdict verdict = policy::Verdict::allow;
  Error why;  // Unless allowed: from the first effect that got the verdict.
  bool may_change = false;
  std::vector<JudgedEffect> effects;  // Less those on hosts in `left_out`, unless all is denied.
  std::map<std::string, Error> left_out;
};

[[nodiscard]] Ruling judge_intent(const Call& call, const Intent& intent);

}  // namespace sshgate::gate
