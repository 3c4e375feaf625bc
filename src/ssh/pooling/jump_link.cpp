#include "ssh/pooling/jump_link.hpp"

#include <thread>
#include <utility>

#include "base/os/socket_pair.hpp"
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
  auto ends = TRY(os::make_socket_pair());
  os::set_nonblocking(ends.first.get());
  return Link{.socket = std::move(ends.first),
              .carrier = std::make_shared<JumpCarrier>(std::move(channel), std::move(ends.second))};
}

}  // namespace sshgate::ssh
