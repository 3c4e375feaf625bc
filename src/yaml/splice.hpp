// Finds the fewest changes to a file's text that give it other contents. Private to this folder.
#pragma once

#include <string>
#include <string_view>

#include "base/json.hpp"
#include "yaml/document.hpp"

namespace sshgate::yaml {

// Scalars are compared as text, and the order of keys does not count.
[[nodiscard]] bool holds(const Value& value, const json::value& wanted);

// `text` ends in a line break and parses as `root`. The caller must check the result.
[[nodiscard]] std::string spliced(std::string_view text, const Value& root,
                                  const json::value& wanted);

}  // namespace sshgate::yaml
