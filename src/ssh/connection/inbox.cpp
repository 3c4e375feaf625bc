#include "ssh/connection/inbox.hpp"

#include <algorithm>
#include <utility>

namespace sshgate::ssh {
namespace {

constexpr std::size_t kGrantsPerWindow = 4;

}  // namespace

void Inbox::append(Stream stream, std::string_view bytes) {
  const std::lock_guard lock{mutex_};
  (stream == Stream::out ? out_ : err_).append(bytes);
}

bool Inbox::full() const {
  const std::lock_guard lock{mutex_};
  return waiting() >= window_;
}

void Inbox::publish(const ChannelState& state) {
  const std::lock_guard lock{mutex_};
  state_ = state;
  if (waker_ && !signalled_) waker_->wake();
  signalled_ = true;
}

std::optional<std::size_t> Inbox::next_grant(bool output_is_held) {
  const std::lock_guard lock{mutex_};
  output_is_held_ = output_is_held;
  const bool due = taken_since_grant_ >= window_ / kGrantsPerWindow;
  if (!due && granted_once_ && !output_is_held) return std::nullopt;
  if (due) {
    const bool keeps_up = largest_take_ < window_ / 2;
    window_ = std::clamp(keeps_up ? window_ * 2 : window_ / 2, kNarrowWindow, kWideWindow);
    taken_since_grant_ = 0;
    largest_take_ = 0;
  }
  if (waiting() >= window_) return std::nullopt;
  granted_once_ = true;
  return window_ - waiting();
}

void Inbox::start_wide() {
  const std::lock_guard lock{mutex_};
  window_ = kWideWindow;
}

void Inbox::attach() {
  const std::lock_guard lock{mutex_};
  waker_.emplace();
  if (signalled_) waker_->wake();
}

ChannelState Inbox::hush() {
  const std::lock_guard lock{mutex_};
  if (std::exchange(signalled_, false)) waker_->clear();
  return state_;
}

Inbox::Taken Inbox::take(std::string& out, std::string& err) {
  out.clear();
  err.clear();
  const std::lock_guard lock{mutex_};
  if (std::exchange(signalled_, false)) waker_->clear();
  taken_since_grant_ += waiting();
  largest_take_ = std::max(largest_take_, waiting());
  out.swap(out_);
  err.swap(err_);
  return {.state = state_,
          .grant_due = output_is_held_ || taken_since_grant_ >= window_ / kGrantsPerWindow};
}

}  // namespace sshgate::ssh
