#include "base/utf8.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <boost/locale/utf.hpp>
#include <fmt/core.h>

namespace sshgate {
namespace {

struct Character {
  char32_t code = 0;
  std::size_t size = 1;
  bool valid = false;
};

Character first_character(std::string_view bytes) {
  namespace utf = boost::locale::utf;
  const auto* position = bytes.begin();
  const auto code = utf::utf_traits<char>::decode(position, bytes.end());
  if (code == utf::illegal || code == utf::incomplete) return {};
  return {.code = code, .size = static_cast<std::size_t>(position - bytes.begin()), .valid = true};
}

// Characters that draw nothing, pass for a space, or reorder their neighbours.
bool is_deceptive(char32_t code) {
  constexpr std::array<std::pair<char32_t, char32_t>, 10> kRanges = {{{0x80, 0xA0},
                                                                      {0xAD, 0xAD},
                                                                      {0x61C, 0x61C},
                                                                      {0x180E, 0x180E},
                                                                      {0x2000, 0x200F},
                                                                      {0x2028, 0x202F},
                                                                      {0x205F, 0x206F},
                                                                      {0x3164, 0x3164},
                                                                      {0xFEFF, 0xFEFF},
                                                                      {0xE0000, 0xE01EF}}};
  return std::any_of(kRanges.begin(), kRanges.end(), [code](const auto& range) {
    return code >= range.first && code <= range.second;
  });
}

std::string escape(std::string_view bytes, bool keep_layout) {
  std::string shown;
  shown.reserve(bytes.size());
  while (!bytes.empty()) {
    const auto [code, size, valid] = first_character(bytes);
    if (valid && (code == '\n' || code == '\t')) {
      shown += keep_layout ? bytes.substr(0, 1) : (code == '\n' ? "\\n" : "\\t");
    } else if (!valid || code < ' ' || code == 0x7F) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes.front()));
    } else if (code > 0x7F && is_deceptive(code)) {
      shown += fmt::format("\\u{{{:x}}}", static_cast<unsigned>(code));
    } else {
      shown += bytes.substr(0, size);
    }
    bytes.remove_prefix(size);
  }
  return shown;
}

std::size_t valid_prefix_size(std::string_view bytes) {
  std::size_t size = 0;
  while (size < bytes.size()) {
    const auto character = first_character(bytes.substr(size));
    if (!character.valid) break;
    size += character.size;
  }
  return size;
}

}  // namespace

bool is_valid_utf8(std::string_view bytes) { return valid_prefix_size(bytes) == bytes.size(); }

std::string to_valid_utf8(std::string_view bytes) {
  std::string text;
  for (;;) {
    const auto size = valid_prefix_size(bytes);
    text += bytes.substr(0, size);
    if (size == bytes.size()) return text;
    text += "\uFFFD";
    bytes.remove_prefix(size + 1);
  }
}

std::string printable(std::string_view bytes) { return escape(bytes, false); }

std::string printable_lines(std::string_view bytes) { return escape(bytes, true); }

std::string quote(std::string_view bytes) {
  std::size_t size = std::min<std::size_t>(bytes.size(), 200);
  while (size < bytes.size() && size > 0 && is_utf8_continuation(bytes[size])) --size;
  return fmt::format("\"{}{}\"", printable(bytes.substr(0, size)),
                     size < bytes.size() ? "..." : "");
}

}  // namespace sshgate
