// A TCP port on this machine.
#pragma once

#include "base/os/fd.hpp"
#include "tunnel/forward.hpp"

namespace sshgate::tunnel {

// Accepting from it never blocks. A port of zero is replaced with the one that was free.
[[nodiscard]] Result<os::Fd> listen_on(Endpoint& endpoint);

}  // namespace sshgate::tunnel
