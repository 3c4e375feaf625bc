// The policy's rules as answers.
#pragma once

#include <vector>

#include "api/answer.hpp"
#include "policy/rules/rule.hpp"

namespace sshgate::ops::policies {

[[nodiscard]] api::Answer list_rules(const std::vector<policy::Rule>& rules);
[[nodiscard]] api::Answer list_groups(const policy::RuleBook& book);
[[nodiscard]] api::Answer list_overrides(const policy::RuleBook& book);
[[nodiscard]] api::Answer list_everything(const policy::RuleBook& book);

}  // namespace sshgate::ops::policies
