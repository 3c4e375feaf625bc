// "[USER@]HOST[:PORT]", and which names are safe to use.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sshgate::ssh {

struct Address {
  std::string user;
  std::string host;
  std::optional<std::uint16_t> port;

  // A leading "scheme://" is dropped. An IPv6 address with a port stands in brackets.
  [[nodiscard]] static std::optional<Address> parse(std::string_view text);
};

[[nodiscard]] std::optional<std::uint16_t> parse_port_number(std::string_view text);

// Neither an option nor anything that a shell would act on, so fit to stand for %h or %r.
[[nodiscard]] bool is_plain_name(std::string_view name);

}  // namespace sshgate::ssh
