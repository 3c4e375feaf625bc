// Private keys in files. Errors keep the path in their detail.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/result.hpp"
#include "ssh/keys/public_key.hpp"

struct ssh_key_struct;

namespace sshgate::ssh {

struct KeyFreer {
  void operator()(ssh_key_struct* key) const;
};
using KeyHandle = std::unique_ptr<ssh_key_struct, KeyFreer>;

[[nodiscard]] PublicKey public_part(const KeyHandle& key);

struct KeyFile {
  std::string private_text;  // Empty where the file holds a public key, which names an agent's.
  bool encrypted = false;
  std::optional<PublicKey> public_key;  // Unknown for an encrypted PEM file with no .pub beside it.

  [[nodiscard]] static Result<KeyFile> read(const std::string& path);

  // Null if the passphrase is wrong, or the key is of a kind that only an agent can use.
  [[nodiscard]] KeyHandle unlock(const std::optional<std::string>& passphrase) const;
};

[[nodiscard]] std::optional<PublicKey> read_public_key(const std::string& path);

struct KeyPair {
  PublicKey public_key;
  bool created = false;
};

// Makes an Ed25519 key at `path` and `path`.pub. One that is there is returned, never replaced.
[[nodiscard]] Result<KeyPair> ensure_key_pair(const std::string& path, const std::string& comment);

}  // namespace sshgate::ssh
