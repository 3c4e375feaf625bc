#include "inventory/syntax.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/utf8.hpp"

namespace sshgate::inventory {
namespace {

constexpr std::size_t kMaxNameBytes = 128;
constexpr std::size_t kMaxWordBytes = 255;
constexpr std::string_view kNameMarks = "._-@+";

bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

bool is_word_byte(char byte, std::string_view marks) {
  return !is_ascii(byte) || (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
         (byte >= '0' && byte <= '9') || marks.find(byte) != std::string_view::npos;
}

// Whether nothing in it is invisible or would move a terminal's cursor.
bool shows_as_it_is(std::string_view text) { return printable(text) == text; }

// Letters of any script, digits and `marks`, with no dash in front.
bool is_word(std::string_view text, std::string_view marks) {
  return !text.empty() && text.size() <= kMaxWordBytes && text.front() != '-' &&
         std::ranges::all_of(text, [&](char byte) { return is_word_byte(byte, marks); }) &&
         shows_as_it_is(text);
}

Failure must(const std::string& rule, std::string next_step = {}) {
  return fail(ErrorCode::invalid, "must " + rule, std::move(next_step));
}

}  // namespace

Result<std::string> as_name(std::string_view text) {
  if (is_word(text, kNameMarks) && text.front() != '.' && text.size() <= kMaxNameBytes) {
    return std::string{text};
  }
  return must("be up to 128 letters, digits and . _ - @ +, with no - or . in front");
}

Result<std::string> as_tag(std::string_view text) {
  text = trim(text);
  if (is_word(text, "._-@+:=/ ")) return std::string{text};
  return must("be letters, digits, spaces and . _ - @ + : = /, with no - in front",
              "write several as a list: [web, prod]");
}

Result<std::string> as_address(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  if (contains(text, "@") || std::ranges::count(text, ':') == 1) {
    return must("be only a host name or IP address", "give the user and the port on their own");
  }
  if (is_word(text, contains(text, ":") ? ".-_:%" : ".-_") && std::ranges::all_of(text, is_ascii)) {
    return std::string{text};
  }
  return must("be a host name or IP address");
}

Result<std::string> as_alias(std::string_view text) {
  if (is_word(text, "._-@+:/")) return std::string{text};
  return must("be one name from a Host line of ~/.ssh/config, with no wildcard");
}

Result<std::string> as_user(std::string_view text) {
  // Directories have DOMAIN\user and machine$; bastions have user@account#target.
  const auto stem = text.ends_with('$') ? text.substr(0, text.size() - 1) : text;
  if (is_word(stem, "._-@+:#%/=\\ ") && trim(stem) == stem && !stem.ends_with('\\') &&
      !contains(stem, " -") && !contains(stem, " #") && !stem.starts_with('#')) {
    return std::string{text};
  }
  return must("be a user name, with no quote, shell operator or - in front");
}

Result<std::string> as_socks_url(std::string_view text) {
  const std::string lower = to_lower(text);
  for (const std::string_view scheme : {"socks5://", "socks5h://"}) {
    if (lower.starts_with(scheme)) text.remove_prefix(scheme.size());
  }
  if (text.ends_with('/')) text.remove_suffix(1);
  const auto colon = text.rfind(':');
  const auto port = parse_integer(text.substr(colon + 1)).value_or(0);
  if (colon == std::string_view::npos || port < 1 || port > 65535 ||
      !as_address(text.substr(0, colon))) {
    return must("be socks5://HOST:PORT, with no user or password");
  }
  return "socks5://" + std::string{text};
}

Result<std::string> as_os(std::string_view text) {
  std::string os = to_lower(text);
  if (os == "linux" || os == "macos" || os == "windows" || os == "other") return os;
  if (os == "mac" || os == "darwin") return "macos";
  if (os.ends_with("bsd")) return "other";
  return must("be one of linux, macos, windows, other");
}

Result<std::string> as_line(std::string_view text) {
  if (shows_as_it_is(text)) return std::string{text};
  return must("be one line with no control characters");
}

std::string name_from(std::string_view text) {
  if (as_name(text)) return std::string{text};
  const bool keep_other_scripts = shows_as_it_is(text) && text.size() <= kMaxNameBytes;
  std::string name;
  for (const char byte : text.substr(0, kMaxNameBytes)) {
    const bool fits = is_word_byte(byte, kNameMarks) && (is_ascii(byte) || keep_other_scripts);
    if (fits || !name.ends_with('-')) name += fits ? byte : '-';
  }
  name.erase(0, name.find_first_not_of("-."));
  if (name.ends_with('-')) name.pop_back();
  return name.empty() ? "host" : name;
}

}  // namespace sshgate::inventory
