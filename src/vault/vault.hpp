// Secrets, encrypted at rest.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "permit/permit.hpp"

namespace sshgate::vault {

enum class Kind { login_password, key_passphrase, sudo_password, su_password, named };

[[nodiscard]] std::string_view name_of(Kind kind);  // "login", "passphrase", "sudo", "su", "named".
[[nodiscard]] std::optional<Kind> kind_named(std::string_view name);

inline constexpr std::size_t kMaxSecretBytes = std::size_t{64} << 10U;

// What is known of a secret even while the vault is locked.
struct Label {
  Kind kind = Kind::named;
  std::string name;                // The host's, or for Kind::named the secret's.
  std::vector<std::string> scope;  // For Kind::named: the hosts, groups and tag:NAMEs it may go to.
};

struct Secret {
  Label label;
  std::string value;
};

enum class Protection { key_file, unlocked, locked };  // The last two are sealed.

// Safe to call from any thread. Notices edits to its files; a home without them is an empty vault.
// A damaged vault fails every call, and is never written to.
class Vault {
 public:
  explicit Vault(std::string home_directory);
  Vault(const Vault&) = delete;
  Vault& operator=(const Vault&) = delete;
  ~Vault();

  // `name` is the host's, or for Kind::named the secret's. Nothing if there is no such entry; an
  // error if there is one but the vault is locked, or if the vault is damaged.
  [[nodiscard]] Result<std::optional<std::string>> get(Kind kind, const std::string& name);

  [[nodiscard]] Result<std::vector<Label>> labels();
  [[nodiscard]] Result<Protection> protection();

  // Every value that can be read now, for masking; the same pointer until they change.
  [[nodiscard]] std::shared_ptr<const std::vector<std::string>> values();

  // Sealed with the passphrase and now open, so the daemon should not exit for idleness.
  [[nodiscard]] bool is_unlocked_by_passphrase();

  // Fails as a write would, when the vault is locked or damaged.
  [[nodiscard]] Result<> check_writable();

  // Each replaces any of the same kind and name. All are stored, or none.
  [[nodiscard]] Result<> set(const Permit& permit, const std::vector<Secret>& secrets);
  [[nodiscard]] Result<> remove(const Permit& permit, Kind kind, const std::string& name);

  // Lets `change` add, alter and erase secrets, then saves them at once.
  [[nodiscard]] Result<> edit(const Permit& permit,
                              const std::function<void(std::vector<Secret>&)>& change);

  // Both encrypt afresh under a new key, so a copy of the old key file opens nothing later.
  [[nodiscard]] Result<> seal(const Permit& permit, const std::string& passphrase);
  [[nodiscard]] Result<> unseal(const Permit& permit);

  [[nodiscard]] Result<> unlock(const std::string& passphrase);
  void lock();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sshgate::vault
