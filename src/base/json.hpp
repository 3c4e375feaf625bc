// Reading and writing JSON without exceptions.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/value.hpp>

#include "base/result.hpp"

namespace sshgate {

namespace json = boost::json;

[[nodiscard]] Result<json::value> parse_json(std::string_view text);
[[nodiscard]] Result<json::object> parse_json_object(std::string_view text);

// One line of valid UTF-8, whatever bytes the strings held.
[[nodiscard]] std::string to_json(const json::value& value);

// For what only sshgate reads back: strings keep their exact bytes, valid UTF-8 or not, as
// commands and file names must.
[[nodiscard]] std::string to_exact_json(const json::value& value);
[[nodiscard]] Result<json::object> parse_exact_json(std::string_view text);

// A field that is missing or of another type reads as empty.
[[nodiscard]] std::string text_at(const json::object& object, std::string_view key);
[[nodiscard]] bool flag_at(const json::object& object, std::string_view key);
[[nodiscard]] std::optional<std::int64_t> integer_at(const json::object& object,
                                                     std::string_view key);
[[nodiscard]] std::vector<std::string> texts_at(const json::object& object, std::string_view key);
[[nodiscard]] const json::object& object_at(const json::object& object, std::string_view key);
[[nodiscard]] const json::array& array_at(const json::object& object, std::string_view key);

[[nodiscard]] json::array to_array(const std::vector<std::string>& texts);

}  // namespace sshgate
