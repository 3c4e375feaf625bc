// The system transport: channels through a running ssh, in its control socket's proxy mode.
//
// ssh then passes the connection protocol through as it is. So there is no process for each
// command, and a command's status, signal and stderr are never mixed with ssh's own.
#pragma once

#include <memory>

#include "base/result.hpp"
#include "ssh/connection/wire.hpp"
#include "ssh/system/master.hpp"

namespace sshgate::ssh {

[[nodiscard]] Result<std::unique_ptr<Wire>> make_mux_wire(Master master);

}  // namespace sshgate::ssh
