#include "vault/vault.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include <fmt/format.h>

#include "base/os/file.hpp"
#include "base/text.hpp"
#include "vault/format.hpp"

namespace sshgate::vault {
namespace {

constexpr std::array<std::string_view, 5> kKindNames = {"login", "passphrase", "sudo", "su",
                                                        "named"};
constexpr std::size_t kMaxVaultBytes = std::size_t{32} << 20U;
constexpr std::string_view kVaultFile = "vault.json";
constexpr std::string_view kKeyFile = "vault.key";

Error unusable(std::string_view file, const Error& why) {
  return {.code = ErrorCode::invalid,
          .cause = fmt::format("the vault cannot be opened: {} {}", file, why.cause),
          .next_step = !why.next_step.empty()
                           ? why.next_step
                           : "restore vault.json and vault.key from a backup, or move both out of "
                             "sshgate's home and set the secrets again; nothing was overwritten",
          .detail = why.detail};
}

Failure locked() {
  return fail(ErrorCode::invalid, "the vault is sealed with the passphrase, and locked",
              "have the operator run `sshgate secret unlock`");
}

}  // namespace

std::string_view name_of(Kind kind) { return kKindNames.at(static_cast<std::size_t>(kind)); }

std::optional<Kind> kind_named(std::string_view name) {
  const auto* found = std::ranges::find(kKindNames, name);
  if (found == kKindNames.end()) return std::nullopt;
  return static_cast<Kind>(found - kKindNames.begin());
}

struct Vault::State {
  std::string home;
  std::mutex mutex;

  std::optional<std::pair<os::FileStamp, os::FileStamp>> stamps;
  std::optional<Error> damage;
  Envelope envelope;
  std::optional<Key> key;  // None while locked, or before the first secret.
  std::map<std::pair<Kind, std::string>, std::size_t> positions;  // In the labels and the values.
  std::shared_ptr<const std::vector<std::string>> values =
      std::make_shared<std::vector<std::string>>();

  [[nodiscard]] std::string path(std::string_view name) const {
    return fmt::format("{}/{}", home, name);
  }
  [[nodiscard]] bool is_locked() const { return envelope.seal && !key; }

  template <class T>
  Result<T> read(std::string_view name, Result<T> (*decode)(std::string_view)) const {
    const auto text = os::read_file(path(name), kMaxVaultBytes);
    if (!text) {
      const bool missing = text.error().code == ErrorCode::not_found;
      return fail(unusable(name, {.cause = missing ? "is missing" : "cannot be read",
                                  .detail = text.error().cause}));
    }
    return decode(*text).map_error([&](const Error& why) { return unusable(name, why); });
  }

  void publish(const std::vector<Secret>& secrets) {
    std::vector<std::string> fresh;
    fresh.reserve(secrets.size());
    for (const Secret& secret : secrets) fresh.push_back(secret.value);
    if (fresh != *values) values = std::make_shared<std::vector<std::string>>(std::move(fresh));
  }

  // After a failure the old values stay, for masking alone.
  Result<> load() {
    Envelope fresh = stamps->first.exists ? TRY(read(kVaultFile, decode_envelope)) : Envelope{};
    if (!fresh.seal || fresh.seal != envelope.seal) key.reset();
    envelope = std::move(fresh);
    positions.clear();
    for (std::size_t index = 0; index < envelope.labels.size(); ++index) {
      positions[{envelope.labels[index].kind, envelope.labels[index].name}] = index;
    }
    if (!envelope.seal && (stamps->first.exists || stamps->second.exists)) {
      key = TRY(read(kKeyFile, decode_key));
    }
    const auto secrets =
        key && stamps->first.exists ? open_envelope(envelope, *key) : std::vector<Secret>{};
    if (!secrets) {
      return fail(unusable(kVaultFile, {.cause = "is damaged, or belongs to another key"}));
    }
    publish(*secrets);
    return {};
  }

  Result<> refresh() {
    const std::pair now{os::stamp_of(path(kVaultFile)), os::stamp_of(path(kKeyFile))};
    if (stamps != now) {
      stamps = now;
      const auto loaded = load();
      damage = loaded ? std::nullopt : std::optional{loaded.error()};
    }
    if (damage) return fail(*damage);
    return {};
  }

  // Gives `write` the secrets as they are now, with other threads and processes kept out.
  Result<> rewrite(const std::function<Result<>(std::vector<Secret>&)>& write) {
    const std::lock_guard guard{mutex};
    const auto lock = TRY(os::lock_file(path("vault.lock")));
    TRY(refresh());
    if (is_locked()) return locked();
    std::vector<Secret> secrets;
    secrets.reserve(envelope.labels.size());
    for (const Label& label : envelope.labels) {
      secrets.push_back({label, values->at(secrets.size())});
    }
    const auto written = write(secrets);
    stamps.reset();
    TRY(written);
    return refresh();
  }

  Result<> save(const std::vector<Secret>& secrets, const Key& with,
                const std::optional<Seal>& seal) const {
    const std::string text = encode_vault(secrets, with, seal);
    if (text.size() > kMaxVaultBytes) {
      return fail(ErrorCode::invalid, "the vault would exceed " + format_size(kMaxVaultBytes),
                  "remove secrets that are no longer used");
    }
    return os::write_atomically(path(kVaultFile), text);
  }

  // The key goes first: a crash between the two leaves a vault that still opens as it did.
  Result<> save_under_new_key_file(const std::vector<Secret>& secrets) const {
    const Key fresh = random_key();
    TRY(os::write_atomically(path(kKeyFile), encode_key(fresh)));
    return save(secrets, fresh, std::nullopt);
  }
};

Vault::Vault(std::string home_directory) : state_(std::make_unique<State>()) {
  state_->home = std::move(home_directory);
}

Vault::~Vault() = default;

Result<std::optional<std::string>> Vault::get(Kind kind, const std::string& name) {
  const std::lock_guard guard{state_->mutex};
  TRY(state_->refresh());
  const auto found = state_->positions.find({kind, name});
  if (found == state_->positions.end()) return std::nullopt;
  if (state_->is_locked()) return locked();
  return state_->values->at(found->second);
}

Result<std::vector<Label>> Vault::labels() {
  const std::lock_guard guard{state_->mutex};
  TRY(state_->refresh());
  return state_->envelope.labels;
}

Result<Protection> Vault::protection() {
  const std::lock_guard guard{state_->mutex};
  TRY(state_->refresh());
  if (!state_->envelope.seal) return Protection::key_file;
  return state_->key ? Protection::unlocked : Protection::locked;
}

std::shared_ptr<const std::vector<std::string>> Vault::values() {
  const std::lock_guard guard{state_->mutex};
  std::ignore = state_->refresh();  // Whoever needs a secret hears of the damage.
  return state_->values;
}

bool Vault::is_unlocked_by_passphrase() { return protection() == Protection::unlocked; }

Result<> Vault::check_writable() {
  if (TRY(protection()) == Protection::locked) return locked();
  return {};
}

Result<> Vault::edit(const Permit& /*permit*/,
                     const std::function<void(std::vector<Secret>&)>& change) {
  return state_->rewrite([&](std::vector<Secret>& secrets) {
    change(secrets);
    return state_->key ? state_->save(secrets, *state_->key, state_->envelope.seal)
                       : state_->save_under_new_key_file(secrets);
  });
}

Result<> Vault::set(const Permit& permit, const std::vector<Secret>& secrets) {
  std::map<std::pair<Kind, std::string>, const Secret*> added;
  for (const Secret& secret : secrets) {
    if (secret.value.empty() || secret.value.size() > kMaxSecretBytes) {
      return fail(ErrorCode::invalid,
                  "a secret cannot be empty or longer than " + format_size(kMaxSecretBytes),
                  "give another value; nothing was stored");
    }
    added[{secret.label.kind, secret.label.name}] = &secret;
  }
  if (added.empty()) return {};
  return edit(permit, [&](std::vector<Secret>& stored) {
    std::erase_if(stored, [&](const Secret& old) {
      return added.contains({old.label.kind, old.label.name});
    });
    for (const auto& [label, secret] : added) stored.push_back(*secret);
  });
}

Result<> Vault::remove(const Permit& permit, Kind kind, const std::string& name) {
  if (!TRY(get(kind, name))) return {};
  return edit(permit, [&](std::vector<Secret>& stored) {
    std::erase_if(stored, [&](const Secret& old) {
      return old.label.kind == kind && old.label.name == name;
    });
  });
}

Result<> Vault::seal(const Permit& /*permit*/, const std::string& passphrase) {
  const Seal seal = random_seal();
  const Key key = TRY(derive_key(seal, passphrase));
  return state_->rewrite([&](std::vector<Secret>& secrets) -> Result<> {
    TRY(state_->save(secrets, key, seal));
    os::remove_path(state_->path(kKeyFile));
    state_->envelope.seal = seal;
    state_->key = key;
    return {};
  });
}

Result<> Vault::unseal(const Permit& /*permit*/) {
  return state_->rewrite([&](std::vector<Secret>& secrets) {
    return state_->envelope.seal ? state_->save_under_new_key_file(secrets) : Result<>{};
  });
}

Result<> Vault::unlock(const std::string& passphrase) {
  std::unique_lock guard{state_->mutex};
  TRY(state_->refresh());
  if (!state_->is_locked()) return {};
  const Seal seal = *state_->envelope.seal;
  guard.unlock();  // Deriving is slow, and every request asks for values().
  const Key key = TRY(derive_key(seal, passphrase));
  guard.lock();
  TRY(state_->refresh());
  if (!state_->is_locked()) return {};
  const auto secrets = open_envelope(state_->envelope, key);
  if (!secrets) {
    return fail(ErrorCode::denied, "the passphrase does not open the vault",
                "give the one that it was sealed with; if this was it, restore vault.json from a "
                "backup");
  }
  state_->key = key;
  state_->publish(*secrets);
  return {};
}

void Vault::lock() {
  const std::lock_guard guard{state_->mutex};
  state_->key.reset();
  state_->stamps.reset();
  std::ignore = state_->refresh();
}

}  // namespace sshgate::vault
