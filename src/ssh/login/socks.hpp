// The client's side of SOCKS5 (RFC 1928).
#pragma once

#include "ssh/login/attempt.hpp"

namespace sshgate::ssh {

// Has the proxy on `fd` look up the hop and connect to it.
[[nodiscard]] Result<> connect_through_socks(Attempt& attempt, int fd);

}  // namespace sshgate::ssh
