// The client's side of SOCKS5 (RFC 1928, and RFC 1929 for a password).
#pragma once

#include <string_view>

#include "ssh/login/attempt.hpp"

namespace sshgate::ssh {

// Has the proxy on `fd` look up the hop and connect to it. `login` is "USER:PASSWORD" or empty.
[[nodiscard]] Result<> connect_through_socks(Attempt& attempt, int fd, std::string_view login);

}  // namespace sshgate::ssh
