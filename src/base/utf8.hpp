// Makes untrusted bytes safe to put in JSON or on a terminal.
#pragma once

#include <string>
#include <string_view>

namespace sshgate {

[[nodiscard]] constexpr bool is_utf8_continuation(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

[[nodiscard]] bool is_valid_utf8(std::string_view bytes);

// Replaces each byte that is not part of a character with U+FFFD.
[[nodiscard]] std::string to_valid_utf8(std::string_view bytes);

// One line that shows every byte for what it is: controls, line breaks, invisible and
// direction-changing characters and invalid bytes become escapes such as \n, \x1b and \u{202e}.
[[nodiscard]] std::string printable(std::string_view bytes);

// Like printable, but line feeds and tabs stay.
[[nodiscard]] std::string printable_lines(std::string_view bytes);

// `printable` in double quotes, cut to a length that suits an error message.
[[nodiscard]] std::string quote(std::string_view bytes);

}  // namespace sshgate
