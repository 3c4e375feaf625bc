// Which keys a login offers, and in what order. Servers allow only a few tries.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ssh/keys/key_file.hpp"
#include "ssh/route.hpp"

namespace sshgate::ssh {

struct Identity {
  std::string source;  // For the operator: a path, or the agent.
  std::optional<PublicKey> certificate;
  // One of these signs.
  std::shared_ptr<const KeyFile> file;
  std::optional<PublicKey> agent_key;
};

// What stood in a login's way, to be told if it fails.
struct Obstacle {
  std::string cause;  // Fit for an agent.
  std::string detail;
};

struct Identities {
  std::vector<Identity> configured;  // Before a password.
  std::vector<Identity> others;      // After it: the agent's other keys, then the default files.
  std::vector<Obstacle> obstacles;
};

[[nodiscard]] Identities gather_identities(const Credentials& credentials,
                                           const std::vector<PublicKey>& agent_keys);

}  // namespace sshgate::ssh
