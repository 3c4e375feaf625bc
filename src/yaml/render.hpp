// Writes new values as YAML. Private to this folder.
#pragma once

#include <string>

#include "base/json.hpp"

namespace sshgate::yaml {

// Scalars, empty collections and lists of scalars read best on one line.
[[nodiscard]] bool suits_one_line(const json::value& value);

// In flow style, which is valid anywhere.
[[nodiscard]] std::string on_one_line(const json::value& value);

// The entries or items of a collection in block style. Every line is indented and ends in LF.
[[nodiscard]] std::string as_lines(const json::value& collection, std::size_t indent);

}  // namespace sshgate::yaml
