// A running ssh of the system's that has logged in and takes requests on a control socket.
#pragma once

#include <string>

#include "base/os/fd.hpp"
#include "base/result.hpp"
#include "base/stop.hpp"
#include "base/time.hpp"
#include "ssh/route.hpp"

namespace sshgate::ssh {

struct Master {
  // When this closes, even because the daemon was killed, ssh ends and its directory goes.
  os::Fd lifeline;
  std::string control_path;
  std::string server_banner;
  std::string login_method;
};

// What ssh printed goes only into an error's detail.
[[nodiscard]] Result<Master> start_master(const Route& route, const Stop& stop, Deadline deadline);

// Differs once a known_hosts file of the hop has changed.
[[nodiscard]] std::string known_hosts_stamp(const Hop& hop);

}  // namespace sshgate::ssh
