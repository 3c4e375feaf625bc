// The native transport.
#pragma once

#include <memory>

#include "ssh/connection/wire.hpp"
#include "ssh/establish.hpp"

namespace sshgate::ssh {

[[nodiscard]] std::unique_ptr<Wire> make_libssh_wire(Session session);

}  // namespace sshgate::ssh
