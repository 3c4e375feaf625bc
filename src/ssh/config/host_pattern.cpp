#include "ssh/config/host_pattern.hpp"

namespace sshgate::ssh {

bool matches_wildcard(std::string_view pattern, std::string_view text) {
  std::size_t in_pattern = 0;
  std::size_t in_text = 0;
  std::size_t after_star = 0;  // Zero until a star has been seen.
  std::size_t star_took_until = 0;
  while (in_text < text.size()) {
    const bool more = in_pattern < pattern.size();
    if (more && pattern[in_pattern] == '*') {
      after_star = ++in_pattern;
      star_took_until = in_text;
    } else if (more && (pattern[in_pattern] == '?' || pattern[in_pattern] == text[in_text])) {
      ++in_pattern;
      ++in_text;
    } else if (after_star != 0) {
      in_pattern = after_star;
      in_text = ++star_took_until;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', in_pattern) == std::string_view::npos;
}

bool matches_patterns(const std::vector<std::string_view>& patterns, std::string_view text) {
  bool matched = false;
  for (const auto pattern : patterns) {
    const bool negated = pattern.starts_with('!');
    if (!matches_wildcard(pattern.substr(negated ? 1 : 0), text)) continue;
    if (negated) return false;
    matched = true;
  }
  return matched;
}

}  // namespace sshgate::ssh
