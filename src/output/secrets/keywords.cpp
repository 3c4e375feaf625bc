#include "output/secrets/keywords.hpp"

#include "base/text.hpp"
#include "output/secrets/assignments.hpp"
#include "output/secrets/characters.hpp"

namespace sshgate::output {
namespace {

constexpr std::size_t kLongestNetrcEntry = 512;

// `before` ends in "login NAME " or "machine NAME ", on a line that begins an entry.
bool is_in_netrc_entry(std::string_view before) {
  const std::size_t name =
      skip_back(before, skip_back(before, before.size(), is_blank), is_visible);
  const auto lead = before.substr(0, skip_back(before, name, is_blank));
  if (!lead.ends_with("login") && !lead.ends_with("machine")) return false;
  const auto line = before.substr(before.rfind('\n') + 1);
  return contains(line, "machine") || contains(line, "default");
}

}  // namespace

std::optional<Span> keyword_password_at(const Shape& shape, const Sighting& seen) {
  const auto text = seen.text;
  const bool is_common_word = shape.literal == "password";
  if (!is_blank(char_at(text, seen.end)) || !(is_common_word || shape.literal.ends_with("pw"))) {
    return std::nullopt;
  }
  const std::size_t earliest = seen.begin - std::min(seen.begin, kLongestNetrcEntry);
  const auto before = text.substr(earliest, seen.begin - earliest);
  const char previous = char_at(before, skip_back(before, before.size(), is_blank) - 1);
  // Also in a comment, and after the file name that grep puts first.
  const bool begins_line =
      previous == '\n' || (!is_common_word && (previous == '#' || previous == ':'));
  if (!begins_line && !(is_common_word && is_in_netrc_entry(before))) return std::nullopt;

  const std::size_t begin = skip(text, seen.end, is_blank);
  const std::size_t end = skip(text, begin, is_visible);
  const auto value = text.substr(begin, end - begin);
  if (is_placeholder(value) || is_quote(value.front()) || value.front() == '=' || value == ":" ||
      value.starts_with("--")) {
    return std::nullopt;
  }
  // "password updated" is a message; "password hunter2" is an entry spread over lines.
  if (is_common_word && begins_line &&
      (is_visible(char_at(text, skip(text, end, is_blank))) ||
       std::ranges::none_of(value, is_digit))) {
    return std::nullopt;
  }
  return Span{begin, end};
}

}  // namespace sshgate::output
