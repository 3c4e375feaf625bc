// Hands the rules of AgentSSH's policy.yaml to the hosts that they govern.
#pragma once

#include "inventory/import/imported.hpp"
#include "yaml/node.hpp"

namespace sshgate::inventory {

// Its global rules become each host's own, so that they reach no host that is already here.
[[nodiscard]] Result<> apply_agentssh_policy(const yaml::Node& policy, Imported& imported);

}  // namespace sshgate::inventory
