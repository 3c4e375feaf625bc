// Programs whose arguments follow no convention that an entry could describe.
#pragma once

#include <span>

#include "policy/catalogue/catalogue.hpp"

namespace sshgate::policy::catalogue {

// Both take the words after the program's name.
[[nodiscard]] ProgramUse examine_ps(std::span<const Argument> arguments);
[[nodiscard]] ProgramUse examine_test(std::span<const Argument> arguments);

}  // namespace sshgate::policy::catalogue
