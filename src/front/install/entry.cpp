#include "front/install/entry.hpp"

#include <fmt/core.h>

#include "front/install/json_edit.hpp"
#include "front/install/toml_edit.hpp"

namespace sshgate::install {
namespace {

bool uses_toml(const Client& client) { return client.config.ends_with(".toml"); }

std::string toml_table_of(const Client& client) {
  return fmt::format("{}.{}", client.servers_key, kServerName);
}

Result<bool> has_entry_key(std::string_view text, const Client& client, std::string_view key) {
  if (uses_toml(client)) return TRY(toml_value(text, toml_table_of(client), key)).has_value();
  const auto settings = TRY(parse_settings(text));
  return object_at(object_at(settings, client.servers_key), kServerName).contains(key);
}

}  // namespace

Result<std::string> with_entry(std::string text, const Client& client,
                               const ServerCommand& server) {
  json::object keys{{"command", server.program}, {"args", to_array(server.arguments)}};
  for (const auto& [key, value] : client.defaults) {
    if (!TRY(has_entry_key(text, client, key))) keys[key] = value;
  }
  for (const auto& [key, value] : keys) {
    text = TRY(uses_toml(client) ? set_toml_key(text, toml_table_of(client), key, value)
                                 : set_member(text, {client.servers_key, kServerName, key}, value));
  }
  return text;
}

Result<std::string> without_entry(std::string text, const Client& client) {
  return uses_toml(client) ? remove_toml_table(std::move(text), toml_table_of(client))
                           : remove_member(std::move(text), {client.servers_key, kServerName});
}

}  // namespace sshgate::install
