// The effects that a call on files puts to the gate: of many that one rule decides, only the first.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gate/call.hpp"

namespace sshgate::ops::files {

// Each way of adding fails if an effect is denied, having added it, so that the gate says so too.
class StatedEffects {
 public:
  explicit StatedEffects(const gate::Call& call) : call_(call) {}

  [[nodiscard]] Result<> add(gate::Effect effect);
  [[nodiscard]] Result<> add_if_distinct(gate::Effect effect);
  // The same for `count` effects in their order, judged on several threads if there are many.
  using EffectAt = std::function<std::optional<gate::Effect>(std::size_t)>;
  [[nodiscard]] Result<> add_distinct(std::size_t count, const EffectAt& effect_at);

  [[nodiscard]] const std::vector<gate::Effect>& all() const { return effects_; }

 private:
  const gate::Call& call_;
  std::vector<gate::Effect> effects_;
  std::set<std::string> deciding_rules_;
};

}  // namespace sshgate::ops::files
