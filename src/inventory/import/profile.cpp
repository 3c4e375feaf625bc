#include "inventory/import/profile.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/os/file.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "inventory/fields.hpp"

namespace sshgate::inventory {
namespace {

std::string folded(std::string_view key) {
  std::string plain = to_lower(key);
  std::erase_if(plain, [](char byte) { return byte == '_' || byte == '-' || byte == ' '; });
  return plain;
}

class ProfileReader {
 public:
  ProfileReader(const ImportSource& source, ImportedHost& host, std::vector<std::string>& notes)
      : source_(source), host_(host), notes_(notes) {}

  Result<> read(const yaml::Node& value) {
    const std::string key = folded(value.key());
    const auto* field = std::ranges::find(kFields, key, &Field::theirs);
    if (field == std::end(kFields)) {
      leave_out(value, key);
      return {};
    }
    if (field->read == nullptr || value.is_null()) return {};
    return (this->*field->read)(value, *field);
  }

 private:
  struct Field {
    std::string_view theirs;
    Result<> (ProfileReader::*read)(const yaml::Node&, const Field&);
    std::string_view ours;
    Syntax syntax = as_line;
  };
  static const Field kFields[38];

  void note(std::string_view text) {
    notes_.push_back(fmt::format("{}: {}", quote(host_.name), text));
  }

  void leave_out(const yaml::Node& value, const std::string& key) {
    const auto mentions = [&](std::string_view word) { return contains(key, word); };
    constexpr std::array<std::string_view, 6> kRestrictions = {"command", "whitelist", "blacklist",
                                                               "deny",    "block",     "readonly"};
    const std::string what = fmt::format("the key {} on line {}", value.quoted_key(), value.line());
    if (std::ranges::any_of(kRestrictions, mentions)) {
      host_.lost_rules.push_back(what + " is not known");
    } else {
      note(what + " has no meaning here, and was left out");
    }
  }

  [[nodiscard]] bool names_variable(std::string_view text) const {
    return source_.tool == Tool::sshctl && text.starts_with("env:");
  }

  Result<std::string> text_of(const yaml::Node& value) {
    std::string text{trim(TRY(value.text()))};
    if (!names_variable(text)) return text;
    note(fmt::format("{} is now fixed at the value of {}", value.key(), quote(text)));
    return source_.variable(text.substr(4));
  }

  Result<> text(const yaml::Node& value, const Field& field) {
    const std::string text = TRY(text_of(value));
    if (text.empty()) return {};
    const std::string checked = TRY(in_syntax(value, text, field.syntax));
    host_.entry[field.ours] = checked;
    return {};
  }

  Result<> description(const yaml::Node& value, const Field& field) {
    if (const auto text = TRY(value.text()); !text.empty()) host_.entry[field.ours] = text;
    return {};
  }

  Result<> key_file(const yaml::Node& value, const Field& field) {
    if (contains(TRY(value.text()), "PRIVATE KEY")) {
      note("its private key is text, not a file: save it, and give `host update --identity-file`");
      return {};
    }
    TRY(text(value, field));
    const std::string path = text_at(host_.entry, field.ours);
    if (contains(path, "\\") || path.find(':') == 1) {
      host_.entry.erase(field.ours);
      note("its key has a Windows path: copy it here, and give `host update --identity-file`");
      return {};
    }
    if (path.empty() || path.starts_with('~')) return {};
    host_.entry[field.ours] = os::absolute_path(path, os::parent_of(source_.path), "");
    return {};
  }

  // Some tools write "auto" or a distribution's name; `host test` finds the system out again.
  Result<> system(const yaml::Node& value, const Field& field) {
    const std::string text = TRY(text_of(value));
    if (const auto os = as_os(text)) {
      host_.entry[field.ours] = *os;
    } else if (!text.empty() && to_lower(text) != "auto") {
      note(fmt::format("its system {} was left out", quote(text)));
    }
    return {};
  }

  Result<> port(const yaml::Node& value, const Field& field) {
    const std::string text = TRY(text_of(value));
    const auto number = text.empty() ? 0 : parse_integer(text).value_or(-1);
    if (number < 0 || number > 65535)
      return fail(value.error("port must be a whole number from 1 to 65535"));
    if (number != 0) host_.entry[field.ours] = number;
    return {};
  }

  Result<> flag(const yaml::Node& value, const Field& field) {
    const bool is_on = TRY(value.flag());
    if (is_on != (field.ours == "auto_key")) host_.entry[field.ours] = is_on;
    return {};
  }

  Result<> tags(const yaml::Node& value, const Field& field) {
    std::vector<std::string> tags;
    for (const auto& text : split_list(join(TRY(value.texts()), ","))) {
      std::string tag = as_tag(text).value_or(name_from(text));
      if (std::ranges::count(tags, tag) == 0) tags.push_back(std::move(tag));
    }
    if (!tags.empty()) host_.entry[field.ours] = to_array(tags);
    return {};
  }

  Result<> group(const yaml::Node& value, const Field& /*field*/) {
    if (const auto name = TRY(text_of(value)); !name.empty())
      host_.groups.push_back(name_from(name));
    return {};
  }

  Result<> jump(const yaml::Node& value, const Field& /*field*/) {
    host_.jump = TRY(text_of(value));
    return {};
  }

  Result<> secret(const yaml::Node& value, const Field& field) {
    const std::string text = TRY(value.text());
    if (names_variable(text)) {
      host_.entry[field.ours] = text;
    } else if (!text.empty()) {
      host_.secrets[std::string{field.ours}] = text;
    }
    return {};
  }

  Result<> secret_reference(const yaml::Node& value, const Field& field) {
    if (!TRY(value.text()).empty()) host_.unreadable_secrets.emplace_back(field.ours);
    return {};
  }

  // A command must match the white list, if there is one, and not the black list.
  Result<> command_list(const yaml::Node& value, const Field& field) {
    const bool allows = field.ours == "allow";
    for (auto& pattern : TRY(value.texts())) {
      host_.denies_by_default |= allows;
      host_.rules.push_back({.pattern = std::move(pattern),
                             .action = allows ? policy::Verdict::allow : policy::Verdict::deny,
                             .precedence = {allows ? 0 : 1, 0}});
    }
    return {};
  }

  Result<> tunnels(const yaml::Node& value, const Field& field) {
    json::object tunnels;
    for (const auto& tunnel : TRY(value.entries())) {
      const auto endpoint = [&](const char* host_key, const char* port_key) -> Result<std::string> {
        const auto host_node = entry_like(tunnel, host_key);
        const auto port = TRY(entry_like(tunnel, port_key).integer(0, 65535));
        if (!port) return fail(tunnel.key_error(fmt::format("the tunnel has no {}", port_key)));
        std::string host = TRY(host_node.text());
        host = host.empty() ? "127.0.0.1" : TRY(in_syntax(host_node, host, as_address));
        return fmt::format("{}:{}", contains(host, ":") ? '[' + host + ']' : host, *port);
      };
      const std::string kind = TRY(entry_like(tunnel, "kind").one_of({"local", "remote"}));
      const std::string listen = TRY(endpoint("bind", "listenPort"));
      const std::string to = TRY(endpoint("destHost", "destPort"));
      const std::string description = TRY(entry_like(tunnel, "description").text());
      json::object entry{{"kind", kind.empty() ? "local" : kind}, {"listen", listen}, {"to", to}};
      if (!description.empty()) entry["description"] = description;
      tunnels[name_from(tunnel.key())] = std::move(entry);
    }
    if (!tunnels.empty()) host_.entry[field.ours] = std::move(tunnels);
    return {};
  }

  Result<> strict_host_key(const yaml::Node& value, const Field& /*field*/) {
    if (!TRY(value.flag())) note("its host key was not checked before, and now is");
    return {};
  }

  Result<> local_mode(const yaml::Node& value, const Field& /*field*/) {
    if (TRY(value.flag())) note("local mode was left out: its commands go to the server");
    return {};
  }

  // Here they serve every host, and enabling one takes the operator's consent.
  Result<> plugins(const yaml::Node& value, const Field& /*field*/) {
    for (const std::string verb : {"enable", "disable"}) {
      for (const auto& name : TRY(entry_like(value, verb + 'd').texts())) {
        if (name == "file-transfer" || name == "file-editor") continue;  // Built in, and judged.
        note(fmt::format("to have its plugin as it was: `sshgate plugins {} {}`", verb,
                         printable(name)));
      }
    }
    return {};
  }

  const ImportSource& source_;
  ImportedHost& host_;
  std::vector<std::string>& notes_;
};

const ProfileReader::Field ProfileReader::kFields[] = {
    {"host", &ProfileReader::text, "addr", as_address},
    {"addr", &ProfileReader::text, "addr", as_address},
    {"port", &ProfileReader::port, "port"},
    {"user", &ProfileReader::text, "user", as_user},
    {"username", &ProfileReader::text, "user", as_user},
    {"sshconfigalias", &ProfileReader::text, "ssh_config_alias", as_alias},
    {"identityfile", &ProfileReader::key_file, "identity_file"},
    {"keypath", &ProfileReader::key_file, "identity_file"},
    {"privatekey", &ProfileReader::key_file, "identity_file"},
    {"privatekeypath", &ProfileReader::key_file, "identity_file"},
    {"description", &ProfileReader::description, "description"},
    {"os", &ProfileReader::system, "os"},
    {"targetos", &ProfileReader::system, "os"},
    {"tags", &ProfileReader::tags, "tags"},
    {"group", &ProfileReader::group},
    {"jumphost", &ProfileReader::jump},
    {"socksproxy", &ProfileReader::text, "socks", as_socks_url},
    {"pty", &ProfileReader::flag, "pty"},
    {"autokey", &ProfileReader::flag, "auto_key"},
    {"privilegeenabled", &ProfileReader::flag, "allow_sudo"},
    {"sudouser", &ProfileReader::text, "sudo_user", as_user},
    {"suuser", &ProfileReader::text, "su_user", as_user},
    {"password", &ProfileReader::secret, "password"},
    {"passphrase", &ProfileReader::secret, "passphrase"},
    {"sudopassword", &ProfileReader::secret, "sudo_password"},
    {"supassword", &ProfileReader::secret, "su_password"},
    {"passwordref", &ProfileReader::secret_reference, "password"},
    {"passphraseref", &ProfileReader::secret_reference, "passphrase"},
    {"sudopasswordref", &ProfileReader::secret_reference, "sudo_password"},
    {"supasswordref", &ProfileReader::secret_reference, "su_password"},
    {"commandwhitelist", &ProfileReader::command_list, "allow"},
    {"commandblacklist", &ProfileReader::command_list, "deny"},
    {"tunnels", &ProfileReader::tunnels, "tunnels"},
    {"stricthostkey", &ProfileReader::strict_host_key},
    {"localmode", &ProfileReader::local_mode},
    {"name", nullptr},
    {"encryptionkey", nullptr},
    {"plugins", &ProfileReader::plugins},
};

}  // namespace

yaml::Node entry_like(const yaml::Node& mapping, std::string_view name) {
  for (const auto& entry : mapping.entries().value_or(std::vector<yaml::Node>{})) {
    if (folded(entry.key()) == folded(name)) return entry;
  }
  return mapping[name];
}

Result<ImportedHost> read_profile(const ImportSource& source, const yaml::Node& profile,
                                  std::string_view name, std::vector<std::string>& notes) {
  ImportedHost host;
  host.name = name.empty() ? std::string{trim(TRY(entry_like(profile, "name").text()))} : name;
  ProfileReader reader{source, host, notes};
  for (const auto& value : TRY(profile.entries())) TRY(reader.read(value));
  // Only pi-ssh swaps a password for a key; the others leave authorized_keys alone.
  if (source.tool != Tool::pi_ssh && !host.entry.contains("identity_file")) {
    host.entry.emplace("auto_key", false);
  }
  if (host.name.empty() ||
      (!host.entry.contains("addr") && !host.entry.contains("ssh_config_alias"))) {
    return fail(
        profile.key_error(host.name.empty() ? "this host has no name" : "this host has no address",
                          "correct the file, or check that it is this tool's"));
  }
  return host;
}

}  // namespace sshgate::inventory
