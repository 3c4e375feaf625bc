// What a few well-known commands print, for following values through $( ), xargs and `read`.
#pragma once

#include "policy/analysis/field.hpp"
#include "policy/analysis/scope.hpp"

namespace sshgate::policy {

// Each line of the command's output, given each line of its `input`. Usually unknown.
[[nodiscard]] Value output_of(Fields words, const Value& input, const Value& directory);

// The paths that a find command may hand to its actions.
[[nodiscard]] Value paths_found_by(Fields find);

}  // namespace sshgate::policy
