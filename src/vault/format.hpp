// The bytes of the vault's two files. Private to this folder.
//
// The vault is one JSON object. Its labels are readable, so that a locked vault can say what it
// holds; its values are one XChaCha20-Poly1305 box, which also authenticates the labels.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "vault/vault.hpp"

namespace sshgate::vault {

struct Key {
  std::array<unsigned char, 32> bytes{};
  ~Key();  // Wipes them.
};

// How Argon2id makes the key from the passphrase.
struct Seal {
  std::string salt;
  std::int64_t passes = 0;
  std::int64_t memory_bytes = 0;

  bool operator==(const Seal&) const = default;
};

struct Envelope {
  std::vector<Label> labels;
  std::optional<Seal> seal;
  std::string nonce;
  std::string box;
};

[[nodiscard]] Key random_key();
[[nodiscard]] Seal random_seal();
[[nodiscard]] Result<Key> derive_key(const Seal& seal, const std::string& passphrase);

[[nodiscard]] std::string encode_key(const Key& key);
[[nodiscard]] std::string encode_vault(const std::vector<Secret>& secrets, const Key& key,
                                       const std::optional<Seal>& seal);

// An error's cause continues a sentence that began with the file's name.
[[nodiscard]] Result<Key> decode_key(std::string_view text);
[[nodiscard]] Result<Envelope> decode_envelope(std::string_view text);

// Nothing if the key is another, or a byte was changed.
[[nodiscard]] std::optional<std::vector<Secret>> open_envelope(const Envelope& envelope,
                                                               const Key& key);

}  // namespace sshgate::vault
