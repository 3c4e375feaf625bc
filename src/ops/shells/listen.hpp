// Listens to a shell on a caller's behalf, and says how it then stands.
#pragma once

#include "gate/call.hpp"
#include "ops/shells/shell.hpp"
#include "remote/command.hpp"

namespace sshgate::ops::shells {

// Until it is ready, waits for input or has closed, or the caller's patience ends. If the caller
// cancels, `interrupts` has the command interrupted. The shell must be locked.
[[nodiscard]] api::Answer listen(gate::Call& call, Shell& shell, const remote::Access& access,
                                 bool interrupts);

}  // namespace sshgate::ops::shells
