#include "ssh/login/attempt.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

#include <fmt/core.h>

#include "base/os/fd.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "ssh/keys/encoding.hpp"

namespace sshgate::ssh {
namespace {

constexpr std::array<std::string_view, 5> kStageNames{"name lookup", "TCP", "proxy", "key exchange",
                                                      "login"};

}  // namespace

Failure Attempt::failure(std::string_view cause, std::string next_step,
                         std::string_view detail) const {
  if (next_step.empty()) {
    next_step = fmt::format("try again later, or have the operator run `sshgate host test {}`",
                            shell_quote(hop.entry_name()));
  }
  return fail({.code = stage == Stage::login ? ErrorCode::login_refused : ErrorCode::unreachable,
               .cause = fmt::format("{}: {}: {}", hop.name,
                                    kStageNames.at(static_cast<std::size_t>(stage)), cause),
               .next_step = std::move(next_step),
               .detail = printable(fmt::format("{}@{}:{}{}{}", hop.user, hop.address, hop.port,
                                               detail.empty() ? "" : ": ", detail))});
}

Result<> Attempt::wait(int fd, short events) const {
  std::array<pollfd, 2> watched{
      {{.fd = fd, .events = events}, {.fd = stop.fd(), .events = POLLIN}}};
  const bool ready = Clock::now() < deadline && os::wait_for(watched, deadline);
  if (stop.requested()) {
    return fail(ErrorCode::cancelled, "stopped while connecting to " + hop.name, "nothing ran");
  }
  if (!ready) return failure("no answer within " + format_duration(hop.connect_timeout));
  return {};
}

Result<> Attempt::send(int fd, std::string_view bytes) const {
  while (!bytes.empty()) {
    TRY(wait(fd, POLLOUT));
    const auto sent = ::send(fd, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EAGAIN) return failure("the other side closed the connection");
    if (sent > 0) bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
  return {};
}

Result<std::string> Attempt::receive(int fd, std::size_t size) const {
  std::string bytes(size, '\0');
  for (std::size_t filled = 0; filled < size;) {
    TRY(wait(fd, POLLIN));
    const auto got = ::recv(fd, &bytes[filled], size - filled, 0);
    if (got > 0) {
      filled += static_cast<std::size_t>(got);
    } else if (got == 0 || errno != EAGAIN) {
      return failure("the other side closed the connection");
    }
  }
  return bytes;
}

Result<std::string> Attempt::receive_packet(int fd) const {
  constexpr std::size_t kMaxPacketBytes = 256 << 10;
  const auto header = TRY(receive(fd, 4));
  const auto size = PacketReader{header}.u32();
  if (size > kMaxPacketBytes) return failure("the other side sent an oversized packet");
  return receive(fd, size);
}

}  // namespace sshgate::ssh
