// Checks an SSH signature, which libssh does only for its own use.
#pragma once

#include <string_view>

#include "ssh/keys/public_key.hpp"

namespace sshgate::ssh {

// Ed25519, ECDSA, or RSA with SHA-2. False for any other kind.
[[nodiscard]] bool verify_signature(const PublicKey& key, std::string_view message,
                                    std::string_view signature);

}  // namespace sshgate::ssh
