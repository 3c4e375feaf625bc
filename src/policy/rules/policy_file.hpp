// Reads policy.yaml. Anything that it does not know is an error, since a typo must not weaken it.
#pragma once

#include <string_view>

#include "base/result.hpp"
#include "policy/catalogue/catalogue.hpp"
#include "policy/policy.hpp"
#include "policy/rules/rule.hpp"

namespace sshgate::policy {

struct PolicyFile {
  RuleBook book;
  Options options;
  Catalogue catalogue;
};

[[nodiscard]] Result<PolicyFile> read_policy_file(std::string_view yaml,
                                                  std::string_view file_name);

// What is wrong with a rule, for one that did not come from the file.
[[nodiscard]] Result<> check_rule(const Rule& rule);

}  // namespace sshgate::policy
