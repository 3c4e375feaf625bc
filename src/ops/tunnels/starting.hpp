// Judging and opening a tunnel, for `tunnel start` and for `run --tunnel`.
#pragma once

#include "ops/tunnels/open_tunnels.hpp"

namespace sshgate::ops::tunnels {

// From `for`, within the policy's limit. None: it has no end.
[[nodiscard]] Result<std::optional<Duration>> lifetime_for(const gate::Call& call);

// Shared if the call says so, or this system cannot tell whose a connection is.
[[nodiscard]] Result<tunnel::Forward> with_sharing(const gate::Call& call, tunnel::Forward forward);

[[nodiscard]] std::string what_it_does(const tunnel::Forward& forward, const std::string& host);

[[nodiscard]] Result<gate::UseHost> effect_of(const Opening& opening, const gate::Target& target);

// Returns its listing.
[[nodiscard]] Result<json::object> open_tunnel(gate::Call& call, const Permit& permit,
                                               gate::Target& target, Opening opening);

}  // namespace sshgate::ops::tunnels
