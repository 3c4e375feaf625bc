#include "ssh/connection/splice.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <memory>
#include <string>
#include <string_view>

#include "base/os/fd.hpp"

namespace sshgate::ssh {
namespace {

class Splice {
 public:
  Splice(ConnectionChannel& channel, int socket, Traffic& traffic)
      : channel_(channel), socket_(socket), traffic_(traffic) {}

  // False if it was cut short.
  bool run(const Stop& stop) {
    while (!stop.requested()) {
      const bool had_backlog = !for_socket_.empty();
      if (had_backlog && channel_.peek().failure) return false;
      if (!had_backlog) fetch();
      if (!write_socket() || state_.failure || !read_socket()) return false;
      if (for_socket_.empty() && (state_.closed || (socket_ended_ && shut_down_))) return true;
      // peek() has swallowed the news of any further output.
      if (had_backlog && for_socket_.empty()) continue;
      wait(stop);
    }
    return false;
  }

 private:
  using Buffer = std::array<char, std::size_t{128} << 10>;

  static bool would_block() { return errno == EAGAIN || errno == EINTR; }

  void fetch() {
    state_ = channel_.receive(received_, ignored_);
    for_socket_ = received_;
    traffic_.received += received_.size();
  }

  bool write_socket() {
    if (!for_socket_.empty()) {
      const auto size =
          ::send(socket_, for_socket_.data(), for_socket_.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      if (size < 0) return would_block();
      for_socket_.remove_prefix(static_cast<std::size_t>(size));
    }
    if (for_socket_.empty() && state_.eof && !shut_down_) {
      shut_down_ = true;
      ::shutdown(socket_, SHUT_WR);
    }
    return true;
  }

  bool read_socket() {
    if (wants_input()) {
      const auto size = ::recv(socket_, buffer_->data(), buffer_->size(), MSG_DONTWAIT);
      if (size < 0) return would_block();
      for_channel_ = {buffer_->data(), static_cast<std::size_t>(size)};
      socket_ended_ = size == 0;
      if (socket_ended_) channel_.send_eof();
    }
    const auto sent = channel_.send(for_channel_);
    for_channel_.remove_prefix(sent);
    traffic_.sent += sent;
    return true;
  }

  [[nodiscard]] bool wants_input() const { return for_channel_.empty() && !socket_ended_; }

  void wait(const Stop& stop) const {
    const auto events =
        static_cast<short>((wants_input() ? POLLIN : 0) | (for_socket_.empty() ? 0 : POLLOUT));
    std::array<pollfd, 3> watched{{{.fd = events != 0 ? socket_ : -1, .events = events},
                                   {.fd = channel_.ready_fd(), .events = POLLIN},
                                   {.fd = stop.fd(), .events = POLLIN}}};
    os::wait_for(watched, kNoDeadline);
  }

  ConnectionChannel& channel_;
  int socket_;
  Traffic& traffic_;
  ChannelState state_;
  std::string received_;
  std::string ignored_;
  std::unique_ptr<Buffer> buffer_ = std::make_unique_for_overwrite<Buffer>();
  std::string_view for_socket_;
  std::string_view for_channel_;
  bool socket_ended_ = false;
  bool shut_down_ = false;
};

}  // namespace

void splice(ConnectionChannel& channel, int socket, const Stop& stop, Traffic& traffic) {
  if (Splice{channel, socket, traffic}.run(stop)) return;
  const linger reset{.l_onoff = 1, .l_linger = 0};
  ::setsockopt(socket, SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
}

}  // namespace sshgate::ssh
