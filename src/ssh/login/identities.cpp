#include "ssh/login/identities.hpp"

#include <algorithm>
#include <iterator>

#include "base/time.hpp"
#include "ssh/keys/certificate.hpp"

namespace sshgate::ssh {
namespace {

class IdentityGatherer {
 public:
  IdentityGatherer(const Credentials& credentials, const std::vector<PublicKey>& agent_keys)
      : credentials_(credentials), agent_keys_(agent_keys) {}

  Identities gather() {
    for (const auto& path : credentials_.certificate_files) add_certificate_file(path);
    for (const auto& path : credentials_.identity_files) add_file(path, true, found_.configured);
    std::vector<Identity> defaults;
    for (const auto& path : credentials_.default_identity_files) add_file(path, false, defaults);
    // As with ssh, what the agent holds comes before the default files that it does not.
    const auto in_agent = [&](const Identity& identity) { return is_in_agent(identity); };
    std::ranges::copy_if(defaults, std::back_inserter(found_.others), in_agent);
    add_other_agent_keys();
    std::ranges::remove_copy_if(defaults, std::back_inserter(found_.others), in_agent);
    return std::move(found_);
  }

 private:
  static bool has(const std::vector<PublicKey>& keys, const std::optional<PublicKey>& key) {
    return key && std::ranges::find(keys, *key) != keys.end();
  }

  [[nodiscard]] bool is_in_agent(const Identity& identity) const {
    return identity.agent_key || has(agent_keys_, identity.file->public_key);
  }

  void note_lapse(const Certificate& certificate, const std::string& source) {
    if (const auto lapse = certificate.lapse_at(unix_time_ms()); !lapse.empty()) {
      found_.obstacles.push_back({"the user certificate " + lapse, source});
    }
  }

  void add_certificate_file(const std::string& path) {
    const auto key = read_public_key(path);
    if (auto certificate = key ? Certificate::parse(*key) : std::nullopt) {
      note_lapse(*certificate, path);
      certificates_.push_back(std::move(*certificate));
    }
  }

  // Each certificate for the key, then the key alone.
  void add_with_certificates(const Identity& plain, const std::optional<PublicKey>& key,
                             std::vector<Identity>& list) {
    for (const auto& certificate : certificates_) {
      if (certificate.subject != key || has(offered_, certificate.whole)) continue;
      offered_.push_back(certificate.whole);
      list.push_back(plain);
      list.back().certificate = certificate.whole;
    }
    if (key) offered_.push_back(*key);
    list.push_back(plain);
  }

  void add_agent_key(const PublicKey& key, std::vector<Identity>& list) {
    if (has(offered_, key)) return;
    const auto source = "the agent's " + key.fingerprint();
    if (const auto certificate = Certificate::parse(key)) note_lapse(*certificate, source);
    add_with_certificates({.source = source, .agent_key = key}, key, list);
  }

  void add_file(const std::string& path, bool configured, std::vector<Identity>& list) {
    auto file = KeyFile::read(path);
    if (!file) {
      if (configured || file.error().code != ErrorCode::not_found) {
        found_.obstacles.push_back({file.error().cause, file.error().detail});
      }
      return;
    }
    const auto key = file->public_key;
    if (has(offered_, key)) return;
    add_certificate_file(path + "-cert.pub");
    for (const auto& held : agent_keys_) {
      const auto certificate = Certificate::parse(held);
      if (certificate && certificate->subject == key) add_agent_key(held, list);
    }
    // Signing here saves the round trip in which an agent's key is first offered.
    const bool needs_agent = file->private_text.empty() || (key && key->type().starts_with("sk-"));
    if ((needs_agent || file->encrypted) && has(agent_keys_, key)) {
      add_with_certificates({.source = path, .agent_key = key}, key, list);
    } else if (needs_agent) {
      found_.obstacles.push_back({"the key needs an ssh-agent that holds it", path});
    } else if (file->encrypted && !credentials_.key_passphrase) {
      found_.obstacles.push_back(
          {"the key is locked by a passphrase that is not stored, and no ssh-agent holds it",
           path});
    } else {
      const Identity identity{.source = path, .file = std::make_shared<KeyFile>(std::move(*file))};
      add_with_certificates(identity, key, list);
    }
  }

  void add_other_agent_keys() {
    for (const auto& key : agent_keys_) {
      const bool certified = std::ranges::any_of(
          certificates_, [&](const auto& certificate) { return certificate.subject == key; });
      if (certified) add_agent_key(key, found_.configured);
      if (!credentials_.identities_only) add_agent_key(key, found_.others);
    }
  }

  const Credentials& credentials_;
  const std::vector<PublicKey>& agent_keys_;
  std::vector<Certificate> certificates_;
  std::vector<PublicKey> offered_;
  Identities found_;
};

}  // namespace

Identities gather_identities(const Credentials& credentials,
                             const std::vector<PublicKey>& agent_keys) {
  return IdentityGatherer{credentials, agent_keys}.gather();
}

}  // namespace sshgate::ssh
