// Changes one table of a TOML file and no other byte.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/json.hpp"

namespace sshgate::install {

// `table` is dotted: "mcp_servers.sshgate". Each of these fails if the text is not laid out as
// TOML, or defines the table in any other way than under a header of its own.

// The value as it is written; nothing if the table has no such key.
[[nodiscard]] Result<std::optional<std::string>> toml_value(std::string_view text,
                                                            std::string_view table,
                                                            std::string_view key);

// `value` is a string or an array of strings.
[[nodiscard]] Result<std::string> set_toml_key(std::string text, std::string_view table,
                                               std::string_view key, const json::value& value);

// With the tables below it.
[[nodiscard]] Result<std::string> remove_toml_table(std::string text, std::string_view table);

}  // namespace sshgate::install
