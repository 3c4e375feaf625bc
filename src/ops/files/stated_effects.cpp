#include "ops/files/stated_effects.hpp"

#include <algorithm>
#include <future>

#include <fmt/format.h>

namespace sshgate::ops::files {
namespace {

constexpr std::size_t kEffectsWorthAThread = 500;
constexpr std::size_t kMostJudgingThreads = 4;

Result<> unless_denied(const policy::Judgement& judgement) {
  if (judgement.verdict != policy::Verdict::deny) return {};
  return fail(ErrorCode::denied, judgement.reason, judgement.next_step);
}

std::string deciding_rule(const gate::Effect& effect, const policy::Judgement& judgement) {
  auto key = fmt::format("{} {}", effect.index(), policy::name_of(judgement.verdict));
  for (const auto& part : judgement.parts) key += ' ' + part.rule;
  return key;
}

}  // namespace

Result<> StatedEffects::add(gate::Effect effect) {
  const auto judgement = call_.judge(effect);
  deciding_rules_.insert(deciding_rule(effect, judgement));
  effects_.push_back(std::move(effect));
  return unless_denied(judgement);
}

Result<> StatedEffects::add_if_distinct(gate::Effect effect) {
  const auto judgement = call_.judge(effect);
  if (deciding_rules_.insert(deciding_rule(effect, judgement)).second) {
    effects_.push_back(std::move(effect));
  }
  return unless_denied(judgement);
}

Result<> StatedEffects::add_distinct(std::size_t count, const EffectAt& effect_at) {
  const auto shares = std::clamp<std::size_t>(count / kEffectsWorthAThread, 1, kMostJudgingThreads);
  const auto distinct_in = [&](std::size_t share) {
    std::set<std::string> rules;
    std::vector<gate::Effect> distinct;
    for (auto index = count * share / shares; index < count * (share + 1) / shares; ++index) {
      auto effect = effect_at(index);
      if (effect && rules.insert(deciding_rule(*effect, call_.judge(*effect))).second) {
        distinct.push_back(*std::move(effect));
      }
    }
    return distinct;
  };
  std::vector<std::future<std::vector<gate::Effect>>> found;
  found.reserve(shares);
  for (std::size_t share = 0; share < shares; ++share) {
    found.push_back(
        std::async(share == 0 ? std::launch::deferred : std::launch::async, distinct_in, share));
  }
  for (auto& share : found) {
    for (auto& effect : share.get()) TRY(add_if_distinct(std::move(effect)));
  }
  return {};
}

}  // namespace sshgate::ops::files
