// Learning a host's key in order to trust it. For `host trust` and the guided `init`.
#pragma once

#include <string>

#include "gate/call.hpp"
#include "ssh/keys/public_key.hpp"

namespace sshgate::ops::reach {

struct OfferedKey {
  ssh::Hop hop;
  ssh::PublicKey key;
  bool trusted = false;
};

// The key of the first unknown jump host on the way, or else the host's own. That server is sent
// no credential. A changed or revoked key is an error.
[[nodiscard]] Result<OfferedKey> offered_key(gate::Call& call, const Permit& permit,
                                             ssh::Route route);

// Shows the key at the operator's terminal, and asks whether to trust it.
[[nodiscard]] Result<bool> confirm_key(gate::Call& call, const OfferedKey& offered);

// Audits it, and adds it to known_hosts.
[[nodiscard]] Result<> trust_key(gate::Call& call, const Permit& permit, const OfferedKey& offered);

}  // namespace sshgate::ops::reach
