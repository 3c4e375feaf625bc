#include "support/loopback.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <stdexcept>

namespace sshgate::test {
namespace {

sockaddr_in loopback_address(std::uint16_t port) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(port);
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  return address;
}

os::Fd tcp_socket() { return os::Fd{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)}; }

}  // namespace

Listener reserve_port() {
  auto socket = tcp_socket();
  auto address = loopback_address(0);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int on = 1;
  if (::bind(socket.get(), generic, size) != 0 ||
      ::getsockname(socket.get(), generic, &size) != 0 ||
      ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0) {
    throw std::runtime_error("cannot bind a loopback port");
  }
  return {.socket = std::move(socket), .port = ntohs(address.sin_port)};
}

Listener listen_on_loopback() {
  auto listener = reserve_port();
  if (::listen(listener.socket.get(), SOMAXCONN) != 0) throw std::runtime_error("cannot listen");
  return listener;
}

os::Fd connect_to_loopback(std::uint16_t port) {
  auto socket = tcp_socket();
  const auto address = loopback_address(port);
  if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    socket.reset();
  }
  return socket;
}

}  // namespace sshgate::test
