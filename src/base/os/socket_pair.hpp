// Two connected stream sockets.
#pragma once

#include <sys/socket.h>

#include <array>
#include <utility>

#include "base/os/fd.hpp"

namespace sshgate::os {

[[nodiscard]] inline Result<std::pair<Fd, Fd>> make_socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return system_failure("make a socket pair");
  }
  return std::pair{Fd{ends[0]}, Fd{ends[1]}};
}

}  // namespace sshgate::os
