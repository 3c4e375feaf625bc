// A host's passwords and passphrase, wherever the operator put them.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "gate/call.hpp"
#include "vault/vault.hpp"

namespace sshgate::ops {

// A key of a host in inventory.yaml that stands in for a secret of the vault.
struct SecretField {
  vault::Kind kind;
  std::string_view key;
  std::string inventory::Host::* member;
  std::string_view title;
};

inline constexpr std::array<SecretField, 4> kSecretFields = {{
    {vault::Kind::login_password, "password", &inventory::Host::password, "login password"},
    {vault::Kind::key_passphrase, "passphrase", &inventory::Host::passphrase, "key passphrase"},
    {vault::Kind::sudo_password, "sudo_password", &inventory::Host::sudo_password, "sudo password"},
    {vault::Kind::su_password, "su_password", &inventory::Host::su_password, "su password"},
}};

// `kind` is not Kind::named.
[[nodiscard]] constexpr const SecretField& field_for(vault::Kind kind) {
  return kSecretFields.at(static_cast<std::size_t>(kind));
}

// Whether a field's text is the secret itself, rather than empty or env:VAR.
[[nodiscard]] bool is_plaintext(std::string_view written);

// From the host's entry (plain text, or the caller's env:VAR), else from the vault. Nothing if it
// has none. From then on call.settings->redaction masks it: so call this on the handler's own
// thread, before that is copied.
[[nodiscard]] Result<std::optional<std::string>> host_secret(gate::Call& call,
                                                             const inventory::Host& host,
                                                             vault::Kind kind);

// For `run --secret`: only a named secret, and only one whose scope holds the host.
[[nodiscard]] Result<std::string> named_secret(gate::Call& call, const inventory::Host& host,
                                               const std::string& name);

// Moves the plain text in the host's entry into the vault; costs nothing if there is none. Fails
// only if that cannot be audited: otherwise the text stays where it is and the caller gets a note.
[[nodiscard]] Result<> move_secrets_to_vault(gate::Call& call, const Permit& permit,
                                             const inventory::Host& host);

// Stores the secret in the vault, or with no value forgets it. Either way the host's entry no
// longer has that key. The caller audits this.
[[nodiscard]] Result<> replace_host_secret(gate::Call& call, const Permit& permit,
                                           const std::string& host, vault::Kind kind,
                                           const std::optional<std::string>& value);

}  // namespace sshgate::ops
