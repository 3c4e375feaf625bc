// Which variables change what programs do, and which may hold a secret.
#pragma once

#include <optional>
#include <string_view>

#include "policy/analysis/scope.hpp"

namespace sshgate::policy {

// Whether a read is still a read with this in its environment. Only a short list is.
[[nodiscard]] bool is_harmless_export(std::string_view name, const Value& value);

// Whether merely setting it matters: the shell heeds it, or it may be exported already.
[[nodiscard]] bool is_heeded_variable(std::string_view name);

// What a variable that the text did not set may be; nothing if it may hold a secret.
[[nodiscard]] std::optional<Value> inherited_value(std::string_view name);

}  // namespace sshgate::policy
