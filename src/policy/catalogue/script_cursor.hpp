// The scanning that sed's and awk's syntax have in common.
#pragma once

#include <string_view>

namespace sshgate::policy::catalogue {

inline constexpr std::string_view kDigits = "0123456789";
inline constexpr std::string_view kNameCharacters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

class ScriptCursor {
 public:
  explicit ScriptCursor(std::string_view text) : rest_{text} {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] bool at_any_of(std::string_view characters) const;

  char take();  // '\0' at the end.
  bool take_if(std::string_view prefix);
  std::string_view take_all_of(std::string_view characters);
  std::string_view take_rest_of_line();  // Leaves the line feed.

  // Each takes up to and including the first `delimiter` with no backslash before it, and fails if
  // the line ends first. The second also fails if that delimiter may be inside [...], where some
  // programs end the expression and others go on.
  bool take_string(char delimiter);
  bool take_regex(char delimiter);

 private:
  std::string_view rest_;
};

}  // namespace sshgate::policy::catalogue
