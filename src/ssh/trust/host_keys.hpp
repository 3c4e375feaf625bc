// A hop's known_hosts files: checking a key against them, recording one and forgetting one.
#pragma once

#include <optional>
#include <vector>

#include "base/result.hpp"
#include "ssh/route.hpp"
#include "ssh/trust/known_hosts.hpp"

namespace sshgate::ssh {

[[nodiscard]] KnownName known_name_of(const Hop& hop);

// A missing file is empty. One that cannot be read is an error, since it may revoke a key.
[[nodiscard]] Result<KnownKeys> read_known_keys(const Hop& hop);

// Fails with host_key_unknown or host_key_refused, and says what the operator can do.
[[nodiscard]] Result<> check_host_key(const Hop& hop, const KnownKeys& known, const PublicKey& key,
                                      const std::optional<Certificate>& certificate = {});

// False if the key was trusted already. A changed or revoked one is an error and is not recorded.
[[nodiscard]] Result<bool> record_host_key(const Hop& hop, const PublicKey& key);

// The keys that were removed. Each file changed is first copied to FILE.old.
[[nodiscard]] Result<std::vector<PublicKey>> forget_host_keys(const Hop& hop);

}  // namespace sshgate::ssh
