#include "ssh/pooling/jump_link.hpp"

#include <sys/socket.h>

#include <array>
#include <thread>
#include <utility>

#include "ssh/connection/splice.hpp"

namespace sshgate::ssh {
namespace {

// libssh speaks only to a descriptor, so a thread moves the bytes between it and the channel.
class JumpCarrier {
 public:
  JumpCarrier(std::unique_ptr<ConnectionChannel> channel, os::Fd socket)
      : thread_([this, channel = std::move(channel), socket = std::move(socket)]() mutable {
          Traffic uncounted;
          splice(*channel, socket.get(), stop_, uncounted);
          socket.reset();
          channel.reset();
        }) {}
  JumpCarrier(const JumpCarrier&) = delete;
  JumpCarrier& operator=(const JumpCarrier&) = delete;
  ~JumpCarrier() { stop_.request(); }

 private:
  Stop stop_;
  std::jthread thread_;
};

}  // namespace

Result<Link> link_over(std::unique_ptr<ConnectionChannel> channel) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends.data()) != 0) {
    return os::system_failure("make a socket pair");
  }
  Link link{.socket = os::Fd{ends[0]}};
  link.carrier = std::make_shared<JumpCarrier>(std::move(channel), os::Fd{ends[1]});
  return link;
}

}  // namespace sshgate::ssh
