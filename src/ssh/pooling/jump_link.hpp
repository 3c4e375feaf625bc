// A link to the next hop, carried by a jump host's connection.
#pragma once

#include <memory>

#include "base/result.hpp"
#include "ssh/connection/connection.hpp"
#include "ssh/establish.hpp"

namespace sshgate::ssh {

// `channel` is an open forward to the hop's SSH port.
[[nodiscard]] Result<Link> link_over(std::unique_ptr<ConnectionChannel> channel);

}  // namespace sshgate::ssh
