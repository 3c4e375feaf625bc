// Parses shell text, and says when the result cannot be relied on.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "policy/shell/syntax.hpp"

namespace sshgate::policy::shell {

inline constexpr std::size_t kMaxTextBytes = std::size_t{4} << 20U;
inline constexpr std::size_t kMaxNesting = 32;
inline constexpr std::size_t kMaxStatementWords = 400'000;

struct Outcome {
  // Empty only if bash and dash both read the text as it was delivered, or refuse it.
  std::string doubt;
  bool past_limit = false;  // Parsing stopped at one of the limits above.
};

// Delivers each top-level statement in turn; it lives only for that call. Doubtful text is still
// delivered as far as it can be made out, so that guards see it. Takes linear time.
[[nodiscard]] Outcome parse(std::string_view text, const std::function<void(const Node&)>& deliver);

// Whether `text` can name a variable.
[[nodiscard]] bool is_name(std::string_view text);

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

[[nodiscard]] constexpr bool is_name_character(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

[[nodiscard]] constexpr bool is_control(char c) {
  return (static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t') || c == '\x7f';
}

}  // namespace sshgate::policy::shell
