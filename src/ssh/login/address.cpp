#include "ssh/login/address.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace sshgate::ssh {

std::optional<std::uint16_t> parse_port_number(std::string_view text) {
  const auto number = parse_integer(text);
  if (!number || *number < 1 || *number > UINT16_MAX) return std::nullopt;
  return static_cast<std::uint16_t>(*number);
}

std::optional<Address> Address::parse(std::string_view text) {
  Address address;
  if (const auto scheme = text.find("://"); scheme != std::string_view::npos) {
    text.remove_prefix(scheme + 3);
    if (text.ends_with('/')) text.remove_suffix(1);
  }
  if (const auto at = text.rfind('@'); at != std::string_view::npos) {
    address.user = text.substr(0, at);
    text.remove_prefix(at + 1);
  }
  if (std::ranges::count(text, ':') == 1 || contains(text, "]:")) {
    const auto colon = text.rfind(':');
    address.port = parse_port_number(text.substr(colon + 1));
    if (!address.port) return std::nullopt;
    text = text.substr(0, colon);
  }
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  if (!is_plain_name(text)) return std::nullopt;
  address.host = text;
  return address;
}

bool is_plain_name(std::string_view name) {
  return !name.empty() && !name.starts_with('-') && std::ranges::all_of(name, [](char each) {
    const auto byte = static_cast<unsigned char>(each);
    return byte >= 0x80 || std::isalnum(byte) != 0 || contains("._-:%@+/=", {&each, 1});
  });
}

}  // namespace sshgate::ssh
