#include "inventory/import/imported.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include <fmt/format.h>

#include "base/json_comments.hpp"
#include "base/os/file.hpp"
#include "base/utf8.hpp"
#include "inventory/fields.hpp"
#include "inventory/import/agentssh_policy.hpp"
#include "inventory/import/profile.hpp"

namespace sshgate::inventory {
namespace {

// JSON escapes a character beyond U+FFFF as two halves, which YAML does not accept.
std::string with_whole_characters(std::string_view text) {
  const auto unit_at = [&](std::size_t at) {
    unsigned unit = 0;
    if (at + 6 <= text.size() && text.substr(at).starts_with("\\u")) {
      std::from_chars(text.data() + at + 2, text.data() + at + 6, unit, 16);
    }
    return unit;
  };
  std::string joined;
  std::size_t copied = 0;
  for (auto at = text.find('\\'); at != std::string_view::npos; at = text.find('\\', at + 2)) {
    const unsigned high = unit_at(at) - 0xD800;
    const unsigned low = unit_at(at + 6) - 0xDC00;
    if (high >= 0x400 || low >= 0x400) continue;
    joined +=
        fmt::format("{}\\U{:08x}", text.substr(copied, at - copied), 0x10000 + (high << 10U) + low);
    copied = at + 12;
  }
  return joined.append(text.substr(copied));
}

Result<> add_profiles(const ImportSource& source, const std::vector<yaml::Node>& profiles,
                      Imported& imported) {
  std::set<std::string> names;
  for (const auto& profile : profiles) {
    auto host = TRY(read_profile(source, profile, profile.key(), imported.notes));
    if (!names.insert(host.name).second) {
      return fail(
          profile.error("a second host is named " + quote(host.name), "rename one of them"));
    }
    imported.hosts.push_back(std::move(host));
  }
  for (std::size_t index = 0; index < profiles.size(); ++index) {
    const std::string& jump = imported.hosts[index].jump;
    if (jump.empty() || names.contains(jump)) continue;
    return fail(entry_like(profiles[index], "jumpHost").error("no host is named " + quote(jump)));
  }
  return {};
}

Result<> add_agentssh(const ImportSource& source, const yaml::Node& root, Imported& imported) {
  std::vector<Error> unknown;
  const Host defaults = TRY(read_defaults(root, unknown));
  TRY(add_profiles(source, TRY(root["hosts"].entries()), imported));
  for (const auto& entry : TRY(root["groups"].entries())) {
    imported.groups.push_back(TRY(read_group(entry, unknown)));
  }
  for (const Error& key : unknown) imported.notes.push_back(key.cause + ", left out");

  for (ImportedHost& host : imported.hosts) {
    host.denies_by_default = true;
    if (defaults.transport == Transport::ssh) host.entry["transport"] = "ssh";
    if (defaults.host_key_policy != HostKeyPolicy::strict)
      host.entry["host_key_policy"] = "accept-new";
    const auto tags = texts_at(host.entry, "tags");
    const auto has_tag = [&](const std::string& tag) { return std::ranges::count(tags, tag) > 0; };
    for (const Group& group : imported.groups) {
      if (!group.tags.empty() && std::ranges::all_of(group.tags, has_tag)) {
        host.groups.push_back(group.name);
      }
    }
  }
  if (!source.policy_text) {
    imported.notes.emplace_back("there is no policy.yaml beside it, so no command is allowed yet");
    return {};
  }
  const std::string path = os::parent_of(source.path) + "/policy.yaml";
  return apply_agentssh_policy(TRY(yaml::Node::parse(*source.policy_text, path)), imported);
}

}  // namespace

Result<Imported> read_import(const ImportSource& source) {
  // JSON is YAML, and this reader gives lines and refuses duplicate keys.
  const auto root =
      TRY(yaml::Node::parse(source.tool == Tool::agentssh
                                ? source.text
                                : with_whole_characters(with_json_comments_blanked(source.text)),
                            source.path));
  Imported imported;
  switch (source.tool) {
    case Tool::agentssh:
      TRY(add_agentssh(source, root, imported));
      break;
    case Tool::agent_ssh_cli:
      TRY(add_profiles(source, TRY(root.items()), imported));
      break;
    case Tool::pi_ssh:
      TRY(add_profiles(source, TRY(entry_like(root, "profiles").entries()), imported));
      if (const auto active = TRY(entry_like(root, "activeProfile").text()); !active.empty()) {
        imported.notes.push_back(
            fmt::format("its active profile was {}; `sshgate use` chooses a host for a session",
                        quote(active)));
      }
      break;
    case Tool::sshctl:
      TRY(add_profiles(source, TRY(root.entries()), imported));
      break;
    case Tool::vssh: {
      // Its one server has no name, and its address is not for agents to see.
      auto host = TRY(read_profile(source, root, "vssh", imported.notes));
      host.entry.emplace("user", "root");
      imported.hosts.push_back(std::move(host));
      break;
    }
  }
  return imported;
}

}  // namespace sshgate::inventory
