// One word of a command after expansion, as far as it can be known.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "policy/catalogue/catalogue.hpp"
#include "policy/paths/pattern.hpp"

namespace sshgate::policy {

struct Field {
  std::string pattern;
  std::string written;    // For rules and people: `pattern`, with expansions as they were typed.
  bool many = false;      // It may be several words.
  bool is_split = false;  // File names that were cut at their blanks, so a piece may be an option.

  [[nodiscard]] static Field literal(std::string_view text) {
    return {.pattern = std::string{text}, .written = std::string{text}};
  }

  [[nodiscard]] bool is_literal() const { return !has_wildcard(pattern); }
  [[nodiscard]] bool is_unknown() const { return pattern.find(kAnything) != std::string::npos; }
  [[nodiscard]] bool may_be_option() const;
  [[nodiscard]] Argument argument() const;
};

using Fields = std::span<const Field>;

[[nodiscard]] std::string text_of(Fields fields);

// With the program's base name first.
[[nodiscard]] std::vector<Argument> arguments_of(Fields fields);
[[nodiscard]] std::string_view base_name_of(std::string_view program);

// Whether a pattern stands for file names, which may hold blanks.
[[nodiscard]] bool stands_for_file_names(std::string_view pattern);

}  // namespace sshgate::policy
