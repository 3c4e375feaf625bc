// Tells a secret given to a name (`PASSWORD=x`, `"token": "x"`) from prose and source code.
#pragma once

#include "output/secrets/shapes.hpp"

namespace sshgate::output {

[[nodiscard]] std::optional<Span> assigned_secret_at(const Shape& shape, const Sighting& seen);

// Stands for a value without being one: `$VAR`, `{{ x }}`, `****`, or nothing at all.
[[nodiscard]] bool is_placeholder(std::string_view value);

// Whether a terminal's colour code ends just before `at`.
[[nodiscard]] bool follows_escape(std::string_view text, std::size_t at);

}  // namespace sshgate::output
