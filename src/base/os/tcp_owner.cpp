#include "base/os/tcp_owner.hpp"

#ifdef __linux__
#include <netinet/in.h>
#include <sys/socket.h>
// These must come after the C library's.
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>

#include <cstring>

#include "base/os/fd.hpp"

namespace sshgate::os {
namespace {

void describe_tcp_end(const sockaddr_storage& end, __be16& port, void* address) {
  if (end.ss_family == AF_INET) {
    const auto& four = reinterpret_cast<const sockaddr_in&>(end);
    port = four.sin_port;
    std::memcpy(address, &four.sin_addr, sizeof four.sin_addr);
  } else {
    const auto& six = reinterpret_cast<const sockaddr_in6&>(end);
    port = six.sin6_port;
    std::memcpy(address, &six.sin6_addr, sizeof six.sin6_addr);
  }
}

}  // namespace

// See sock_diag(7).
std::optional<unsigned> tcp_peer_uid(int socket) {
  sockaddr_storage here{};
  sockaddr_storage there{};
  socklen_t size = sizeof here;
  if (::getsockname(socket, reinterpret_cast<sockaddr*>(&here), &size) != 0 ||
      ::getpeername(socket, reinterpret_cast<sockaddr*>(&there), &size) != 0) {
    return std::nullopt;
  }
  struct {
    nlmsghdr header;
    inet_diag_req_v2 wanted;
  } request{};
  request.header = {
      .nlmsg_len = sizeof request, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST};
  request.wanted = {.sdiag_family = static_cast<__u8>(here.ss_family),
                    .sdiag_protocol = IPPROTO_TCP,
                    .id = {.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}};
  auto& ends = request.wanted.id;
  describe_tcp_end(there, ends.idiag_sport, ends.idiag_src);
  describe_tcp_end(here, ends.idiag_dport, ends.idiag_dst);

  struct {
    nlmsghdr header;
    inet_diag_msg found;
  } reply{};
  // Opening it costs more than asking. Each request gets one reply, at once.
  thread_local Fd kernel;
  if (!kernel) kernel = Fd{::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG)};
  if (::send(kernel.get(), &request, sizeof request, 0) < 0 ||
      ::recv(kernel.get(), &reply, sizeof reply, MSG_DONTWAIT) != sizeof reply) {
    return std::nullopt;
  }
  // A closed socket has no inode and passes for root's. Failing the connection, the kernel would
  // describe a listener on its port.
  const bool open = reply.header.nlmsg_type == SOCK_DIAG_BY_FAMILY &&
                    reply.found.idiag_inode != 0 && reply.found.id.idiag_dport == ends.idiag_dport;
  return open ? std::optional{reply.found.idiag_uid} : std::nullopt;
}

// A socket that is connected to itself is its own peer.
bool tells_tcp_peers() {
  const Fd socket{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  sockaddr_in own{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* address = reinterpret_cast<sockaddr*>(&own);
  socklen_t size = sizeof own;
  const linger no_time_wait{.l_onoff = 1};
  ::setsockopt(socket.get(), SOL_SOCKET, SO_LINGER, &no_time_wait, sizeof no_time_wait);
  return ::bind(socket.get(), address, size) == 0 &&
         ::getsockname(socket.get(), address, &size) == 0 &&
         ::connect(socket.get(), address, size) == 0 && tcp_peer_uid(socket.get());
}

}  // namespace sshgate::os
#else
std::optional<unsigned> sshgate::os::tcp_peer_uid(int /*socket*/) { return std::nullopt; }
bool sshgate::os::tells_tcp_peers() { return false; }
#endif
