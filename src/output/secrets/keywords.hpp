// Finds a password that follows its keyword after a blank, as in .netrc and ldap.conf.
#pragma once

#include "output/secrets/shapes.hpp"

namespace sshgate::output {

[[nodiscard]] std::optional<Span> keyword_password_at(const Shape& shape, const Sighting& seen);

}  // namespace sshgate::output
