#include "ssh/system/control_socket.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/os/socket.hpp"
#include "base/ssh_encoding.hpp"

namespace sshgate::ssh {
namespace {

constexpr std::uint32_t kMuxHello = 1;
constexpr std::uint32_t kMuxVersion = 4;
constexpr std::size_t kFirstBufferSize = std::size_t{4} << 10;
constexpr std::size_t kLargestBufferSize = std::size_t{512} << 10;  // Twice the largest packet.

}  // namespace

Result<ControlSocket> ControlSocket::connect(const std::string& path) {
  ControlSocket control{TRY(os::connect_unix(path))};
  control.incoming_.resize(kFirstBufferSize);
  PacketWriter{control.outgoing_}.u32(kMuxHello).u32(kMuxVersion);
  return control;
}

void ControlSocket::flush() {
  if (outgoing_.empty()) return;
  const auto sent = os::send_some(fd(), {outgoing_});
  if (sent) {
    outgoing_.erase(0, *sent);
  } else {
    give_up();
  }
}

void ControlSocket::read() {
  if (filled_ == incoming_.size()) incoming_.resize(std::min(filled_ * 2, kLargestBufferSize));
  std::char_traits<char>::move(incoming_.data(), incoming_.data() + parsed_, filled_ - parsed_);
  filled_ -= std::exchange(parsed_, 0);
  const auto size =
      ::recv(fd(), incoming_.data() + filled_, incoming_.size() - filled_, MSG_DONTWAIT);
  if (size > 0) {
    filled_ += static_cast<std::size_t>(size);
    bytes_heard_ += static_cast<std::size_t>(size);
  } else if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
    give_up();
  }
}

std::optional<std::string_view> ControlSocket::next() {
  for (;;) {
    PacketReader reader{std::string_view{incoming_}.substr(parsed_, filled_ - parsed_)};
    const auto packet = reader.text();
    if (!reader.ok()) return std::nullopt;
    parsed_ = filled_ - reader.rest().size();
    if (std::exchange(greeted_, true)) return packet;
  }
}

}  // namespace sshgate::ssh
