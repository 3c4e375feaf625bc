#include "remote/input.hpp"

#include "base/os/fd.hpp"

namespace sshgate::remote {
namespace {

constexpr std::size_t kInputChunk = std::size_t{256} << 10U;

}  // namespace

// One read a turn, so that output, the stop and the deadline get theirs.
Result<> InputFeeder::feed(ssh::Channel& channel) {
  if (awaited_fd() >= 0 && os::wait_readable({fd_}, Clock::now())) {
    buffer_.resize(kInputChunk);
    const auto size = TRY(os::read_some(fd_, buffer_));
    unsent_ = {buffer_.data(), size};
    if (size == 0) fd_ = -1;
  }
  if (!unsent_.empty()) unsent_.remove_prefix(channel.send(unsent_));
  if (unsent_.empty() && fd_ < 0 && !closed_) {
    channel.send_eof();
    closed_ = true;
  }
  return {};
}

}  // namespace sshgate::remote
