// Sorts a verb's words into named options and the rest.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "api/operation.hpp"
#include "base/json.hpp"

namespace sshgate::cli {

struct SortedWords {
  json::object own;
  json::object globals;
  std::vector<std::string> positional;
  std::optional<std::vector<std::string>> after_dashes;  // Set if there was a `--`.
  bool short_option_last = false;                        // One followed the last positional word.
};

[[nodiscard]] Result<SortedWords> sort_words(const api::Operation& operation,
                                             std::span<const std::string> words);

}  // namespace sshgate::cli
