// TCP sockets on 127.0.0.1.
#pragma once

#include <cstdint>

#include "base/os/fd.hpp"

namespace sshgate::test {

struct Listener {
  os::Fd socket;
  std::uint16_t port = 0;
};

// Listens on a free port.
[[nodiscard]] Listener listen_on_loopback();

// Binds a free port without listening: connections are refused, no other test is given the port,
// and a server that sets SO_REUSEADDR can still listen on it.
[[nodiscard]] Listener reserve_port();

// No descriptor if the connection is refused.
[[nodiscard]] os::Fd connect_to_loopback(std::uint16_t port);

}  // namespace sshgate::test
