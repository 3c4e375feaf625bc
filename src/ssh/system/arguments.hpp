// The command line on which the system's ssh logs in along a route.
#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"
#include "ssh/route.hpp"

namespace sshgate::ssh {

// The address, user, port, jumps and host key checks are the route's, whatever ssh_config says,
// and nothing is forwarded or asked. Refuses a value that ssh would read as more than text.
[[nodiscard]] Result<std::vector<std::string>> master_arguments(const Route& route,
                                                                const std::string& control_path);

}  // namespace sshgate::ssh
