#include "ssh/login/socks.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <array>

#include "ssh/keys/encoding.hpp"

namespace sshgate::ssh {
namespace {

constexpr char kSocksVersion = 5;
enum SocksMethod : char { socks_open = 0, socks_password = 2 };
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

Result<> greet_socks(const Attempt& attempt, int fd, std::string_view login) {
  std::string methods{socks_open};
  if (!login.empty()) methods += socks_password;
  TRY(attempt.send(fd, kSocksVersion + socks_text(methods)));
  const auto choice = TRY(attempt.receive(fd, 2));
  if (choice[0] != kSocksVersion) return attempt.failure("it does not speak SOCKS5");
  if (choice[1] == socks_open) return {};

  const std::string advice = "the operator sets `socks` to socks5://USER:PASSWORD@HOST:PORT";
  if (choice[1] != socks_password) return attempt.failure("it demands a login", advice);
  const auto user = login.substr(0, login.find(':'));
  const auto password = login.substr(std::min(user.size() + 1, login.size()));
  TRY(attempt.send(fd, '\1' + socks_text(user) + socks_text(password)));
  if (TRY(attempt.receive(fd, 2))[1] == 0) return {};
  auto refused = attempt.failure("it rejected the password", advice);
  refused.value().code = ErrorCode::login_refused;
  return refused;
}

}  // namespace

Result<> connect_through_socks(Attempt& attempt, int fd, std::string_view login) {
  constexpr std::array<std::string_view, 7> kReplies{"",
                                                     "it failed",
                                                     "its rules forbid it",
                                                     "the network is unreachable",
                                                     "the host is unreachable",
                                                     "the connection was refused",
                                                     "it timed out"};
  TRY(greet_socks(attempt, fd, login));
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
