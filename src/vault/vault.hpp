// Secrets, encrypted at rest.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"

namespace sshgate::vault {

enum class Kind { login_password, key_passphrase, sudo_password, su_password, named };

// Safe to call from any thread. Notices edits to its files; a home without them is an empty vault.
class Vault {
 public:
  explicit Vault(std::string home_directory);
  Vault(const Vault&) = delete;
  Vault& operator=(const Vault&) = delete;
  ~Vault();

  // `name` is the host's, or for Kind::named the secret's. Nothing if there is no such entry; an
  // error if there is one but the vault is sealed, or if the vault is damaged.
  [[nodiscard]] Result<std::optional<std::string>> get(Kind kind, const std::string& name);

  // Every value that can be read now, for masking; the same pointer until they change.
  [[nodiscard]] std::shared_ptr<const std::vector<std::string>> values();

  // Sealed with the passphrase and now open, so the daemon should not exit for idleness.
  [[nodiscard]] bool is_unlocked_by_passphrase();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sshgate::vault
