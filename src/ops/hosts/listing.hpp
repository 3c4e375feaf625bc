// The inventory as agents may see it, and as the operator does.
#pragma once

#include "gate/call.hpp"

namespace sshgate::ops::hosts {

[[nodiscard]] Result<api::Answer> list_for_agents(gate::Call& call);
[[nodiscard]] Result<api::Answer> list_for_operator(gate::Call& call);

// "deploy@10.0.0.11:2222 via bastion". Never for an agent.
[[nodiscard]] std::string whereabouts(const inventory::Host& host);

}  // namespace sshgate::ops::hosts
