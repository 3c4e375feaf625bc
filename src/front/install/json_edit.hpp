// Changes one member of a JSON file and no other byte. Comments and trailing commas are allowed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"

namespace sshgate::install {

using KeyPath = std::vector<std::string_view>;

// A text that is blank, or all comments, is an empty object.
[[nodiscard]] Result<json::object> parse_settings(std::string_view text);

// Makes the objects on the way. The text is unchanged if the value is there already.
[[nodiscard]] Result<std::string> set_member(std::string text, const KeyPath& path,
                                             const json::value& value);
[[nodiscard]] Result<std::string> remove_member(std::string text, const KeyPath& path);

}  // namespace sshgate::install
