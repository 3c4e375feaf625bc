#include "ssh/login/socks.hpp"

#include <arpa/inet.h>

#include <array>

#include "ssh/keys/encoding.hpp"

namespace sshgate::ssh {
namespace {

constexpr char kSocksVersion = 5;
constexpr char kSocksWithoutLogin = 0;
enum SocksAddressType : char { socks_ipv4 = 1, socks_name = 3, socks_ipv6 = 4 };

std::string socks_text(std::string_view text) {
  text = text.substr(0, UINT8_MAX);
  return static_cast<char>(text.size()) + std::string{text};
}

std::string socks_address(const std::string& host) {
  std::array<char, 16> binary{};
  if (::inet_pton(AF_INET, host.c_str(), binary.data()) == 1) {
    return char{socks_ipv4} + std::string{binary.data(), 4};
  }
  if (::inet_pton(AF_INET6, host.c_str(), binary.data()) == 1) {
    return char{socks_ipv6} + std::string{binary.data(), binary.size()};
  }
  return char{socks_name} + socks_text(host);
}

Result<> greet_socks(const Attempt& attempt, int fd) {
  TRY(attempt.send(fd, std::string{kSocksVersion, 1, kSocksWithoutLogin}));
  const auto choice = TRY(attempt.receive(fd, 2));
  if (choice[0] != kSocksVersion) return attempt.failure("it does not speak SOCKS5");
  if (choice[1] == kSocksWithoutLogin) return {};
  return attempt.failure("it demands a login, which sshgate does not give",
                         "the operator reaches it by a ProxyCommand in ssh_config");
}

}  // namespace

Result<> connect_through_socks(Attempt& attempt, int fd) {
  constexpr std::array<std::string_view, 7> kReplies{"",
                                                     "it failed",
                                                     "its rules forbid it",
                                                     "the network is unreachable",
                                                     "the host is unreachable",
                                                     "the connection was refused",
                                                     "it timed out"};
  TRY(greet_socks(attempt, fd));
  attempt.stage = Stage::tcp;
  const std::string connect{kSocksVersion, 1, 0};
  TRY(attempt.send(
      fd, connect + socks_address(attempt.hop.address) + uint32_field(attempt.hop.port).substr(2)));
  const auto reply = TRY(attempt.receive(fd, 5));
  if (const auto code = static_cast<unsigned char>(reply[1]); code != 0) {
    return attempt.failure("the SOCKS5 proxy could not connect: " +
                           std::string{kReplies.at(code < kReplies.size() ? code : 1)});
  }
  // The proxy's own address and port follow, of which one byte has been read.
  std::size_t address_left = static_cast<unsigned char>(reply[4]);
  if (reply[3] != socks_name) address_left = reply[3] == socks_ipv4 ? 3 : 15;
  TRY(attempt.receive(fd, address_left + 2));
  return {};
}

}  // namespace sshgate::ssh
