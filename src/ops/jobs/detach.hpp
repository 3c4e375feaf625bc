// Starts a command that outlives the link and the daemon.
#pragma once

#include "gate/call.hpp"
#include "remote/command.hpp"

namespace sshgate::ops::jobs {

// Refuses what cannot be detached, before anyone is asked to approve it. `host` is null for
// several.
[[nodiscard]] Result<> check_detachable(gate::Call& call, const inventory::Host* host);

// An error means that it did not start.
[[nodiscard]] Result<api::Answer> detach(gate::Call& call, const remote::Access& access,
                                         remote::Command command);

[[nodiscard]] bool remove_spool(const remote::Access& access,
                                const std::optional<remote::Elevation>& elevation,
                                const std::string& spool);

}  // namespace sshgate::ops::jobs
