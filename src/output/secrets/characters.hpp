// ASCII character classes, free of the locale, and walking over runs of them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace sshgate::output {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_letter(char c) { return is_upper(c) || (c >= 'a' && c <= 'z'); }
constexpr bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }
constexpr bool is_word(char c) { return is_alphanumeric(c) || c == '_'; }
constexpr bool is_name(char c) { return is_word(c) || c == '-'; }
constexpr bool is_base64(char c) { return is_alphanumeric(c) || c == '+' || c == '/' || c == '='; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_quote(char c) { return c == '"' || c == '\''; }
// Neither white space nor a control character.
constexpr bool is_visible(char c) { return static_cast<unsigned char>(c) > ' '; }

// Outside the text, a line feed: a text reads the same alone as between other lines.
constexpr char char_at(std::string_view text, std::size_t at) {
  return at < text.size() ? text[at] : '\n';
}

// The first position from `at` on whose character fails `test`.
constexpr std::size_t skip(std::string_view text, std::size_t at, auto test) {
  while (at < text.size() && test(text[at])) ++at;
  return at;
}

// Where the run of characters that pass `test` and end before `at` begins.
constexpr std::size_t skip_back(std::string_view text, std::size_t at, auto test) {
  while (at > 0 && test(text[at - 1])) --at;
  return at;
}

constexpr std::size_t end_of_line(std::string_view text, std::size_t at) {
  return std::min(text.find('\n', at), text.size());
}

constexpr bool ends_with_folded(std::string_view text, std::string_view lower_case) {
  return text.size() >= lower_case.size() &&
         std::equal(lower_case.begin(), lower_case.end(), text.end() - lower_case.size(),
                    [](char want, char c) { return want == (is_upper(c) ? c - 'A' + 'a' : c); });
}

}  // namespace sshgate::output
