// Keeps an agent that tries again from locking an account with a wrong sudo or su password.
#pragma once

#include "gate/call.hpp"
#include "remote/command.hpp"

namespace sshgate::ops::reach {

// Takes the password out of `elevation` if this host rejected it in the last few minutes; otherwise
// arranges for a rejection to be remembered.
void withhold_if_rejected(gate::Services& services, const inventory::Host& host,
                          remote::Elevation& elevation);

}  // namespace sshgate::ops::reach
