#include "ops/hosts/options.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "ops/hosts/changes.hpp"

namespace sshgate::ops::hosts {
namespace {

struct EntryOption {
  std::string_view name;
  inventory::Syntax syntax = inventory::as_line;
  std::string_view key = name;
};

constexpr EntryOption kEntryOptions[] = {
    {"addr", inventory::as_address},
    {"port"},
    {"user", inventory::as_user},
    {"ssh_alias", inventory::as_alias, "ssh_config_alias"},
    {"identity_file"},
    {"jump", inventory::as_name},
    {"socks", inventory::as_socks_url},
    {"tags", inventory::as_tag},
    {"description"},
    {"mode"},
    {"os"},
    {"shell"},
    {"charset"},
    {"pty"},
    {"transport"},
    {"host_key_policy"},
    {"legacy_algorithms"},
    {"auto_key"},
    {"allow_sudo"},
    {"sudo_user", inventory::as_user},
    {"su_user", inventory::as_user},
};

Result<json::value> value_of(const api::Arguments& args, const EntryOption& option) {
  const json::value& given = args.values().at(option.name);
  if (given.is_string()) {
    if (given.get_string().empty()) return json::value{};
    return json::value(TRY(in_syntax(option.name, given.get_string(), option.syntax)));
  }
  if (given.is_array()) {
    std::vector<std::string> items;
    for (const auto& item : split_list(join(args.texts(option.name), ","))) {
      if (std::ranges::count(items, item) > 0) continue;
      items.push_back(TRY(in_syntax(option.name, item, option.syntax)));
    }
    return items.empty() ? json::value{} : json::value(to_array(items));
  }
  if (const auto port = args.integer(option.name); port && (*port < 1 || *port > 65535)) {
    return fail(ErrorCode::invalid, "port must be from 1 to 65535", "SSH's usual port is 22");
  }
  return given;
}

Result<std::string_view> key_to_unset(std::string name) {
  std::ranges::replace(name, '-', '_');
  std::vector<std::string> names;
  for (const EntryOption& option : kEntryOptions) {
    if (option.name == name || option.key == name) return option.key;
    names.emplace_back(option.name);
  }
  const auto near = closest(name, names);
  return fail(ErrorCode::invalid, "a host has no setting " + quote(name),
              name == "password" ? "use `sshgate secret rm`"
              : near             ? fmt::format("did you mean {}?", *near)
                                 : "choose from " + join(names, ", "));
}

}  // namespace

Result<json::object> keys_from_options(gate::Call& call) {
  if (const auto path = call.args.text("identity_file"); !path.empty() && !path.starts_with('~')) {
    call.args.set("identity_file",
                  json::value(os::absolute_path(path, call.caller.origin.directory, "")));
  }
  json::object keys;
  for (const auto& name : split_list(join(call.args.texts("unset"), ","))) {
    const auto key = TRY(key_to_unset(name));
    keys[key] = nullptr;
  }
  for (const EntryOption& option : kEntryOptions) {
    if (!call.args.has(option.name)) continue;
    auto value = TRY(value_of(call.args, option));
    keys[option.key] = std::move(value);
  }
  return keys;
}

std::string describe_keys(const json::object& keys) {
  std::vector<std::string> parts;
  for (const auto& entry : keys) {
    const std::string key{entry.key()};
    parts.push_back(entry.value().is_null() ? "no " + key : key + ' ' + to_json(entry.value()));
  }
  return join(parts, ", ");
}

}  // namespace sshgate::ops::hosts
