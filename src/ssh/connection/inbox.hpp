// What has arrived for one channel and waits for its user.
#pragma once

#include <cstddef>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/waker.hpp"
#include "base/stream.hpp"
#include "ssh/channel.hpp"

namespace sshgate::ssh {

// Has its own lock, so that a reader never waits while the connection decrypts.
class Inbox {
 public:
  // A channel's window moves between these: wide while the reader keeps up, so that distance does
  // not limit it, and narrow otherwise, so that little is held.
  static constexpr std::size_t kNarrowWindow = 1280000;  // The least that libssh 0.10 grants.
  static constexpr std::size_t kWideWindow = std::size_t{8} << 20;

  // The connection's side.
  void append(Stream stream, std::string_view bytes);
  [[nodiscard]] bool full() const;
  void publish(const ChannelState& state);  // And wakes the user.
  // How much the server may now have under way, or nothing if the last grant will do.
  [[nodiscard]] std::optional<std::size_t> next_grant(bool output_is_held);
  void start_wide();

  // The user's side. A spare has no user yet, and so no descriptor.
  void attach();
  ChannelState hush();  // Until the next publish().
  [[nodiscard]] int ready_fd() const { return waker_->fd(); }
  struct Taken {
    ChannelState state;
    bool grant_due = false;  // The connection should be woken.
  };
  [[nodiscard]] Taken take(std::string& out, std::string& err);

 private:
  [[nodiscard]] std::size_t waiting() const { return out_.size() + err_.size(); }

  mutable std::mutex mutex_;
  std::string out_;
  std::string err_;
  ChannelState state_;
  std::optional<os::Waker> waker_;
  bool signalled_ = false;

  std::size_t window_ = kNarrowWindow;
  std::size_t taken_since_grant_ = 0;
  std::size_t largest_take_ = 0;
  bool granted_once_ = false;
  bool output_is_held_ = false;
};

}  // namespace sshgate::ssh
