#include "transfer/session.hpp"

#include <algorithm>

#include "base/os/fd.hpp"
#include "base/utf8.hpp"

namespace sshgate::transfer {
namespace {

constexpr auto kGreetingTime = std::chrono::seconds{45};
constexpr auto kGraceAfterStop = std::chrono::seconds{2};
constexpr std::size_t kMostSaid = 1000;

}  // namespace

Session::Session(std::unique_ptr<ssh::Channel> channel, std::unique_ptr<FileClient> client,
                 const Stop& stop, Deadline deadline)
    : channel_(std::move(channel)),
      client_(std::move(client)),
      stop_(stop),
      deadline_(deadline),
      greeting_due_(Clock::now() + kGreetingTime) {}

void Session::pump_until(const std::function<bool()>& enough) {
  for (bool first = true; client_->unanswered() > 0 && !enough(); first = false) {
    if (!first && !ended_) wait_for_news();
    if (!ended_) exchange();
    if (ended_) client_->abort(*ended_);
  }
}

void Session::settle() {
  pump_until([] { return false; });
}

Result<> Session::apply(const Change& change) {
  return wait([&](auto done) { client_->change(change, done); });
}

void Session::exchange() {
  const auto state = channel_->receive(out_, err_);
  said_.append(err_, 0, kMostSaid - said_.size());
  if (auto fed = client_->feed(out_); !fed) {
    ended_ = std::move(fed).error();
  } else if (state.eof || state.closed || state.failure) {
    ended_ = why_it_closed(state);
  } else if (!client_->output().empty()) {
    client_->consume_output(channel_->send(client_->output()));
  }
}

void Session::wait_for_news() {
  const auto now = Clock::now();
  if (stop_.requested() && !grace_ends_) grace_ends_ = now + kGraceAfterStop;
  const auto greeting_due = client_->greeted() ? kNoDeadline : greeting_due_;
  const auto due = std::min({deadline_, grace_ends_.value_or(kNoDeadline), greeting_due});
  if (now < due) {
    os::wait_readable({channel_->ready_fd(), grace_ends_ ? -1 : stop_.fd()}, due);
  } else if (stop_.requested()) {
    ended_ = cancellation();
  } else if (now >= deadline_) {
    ended_ = {.code = ErrorCode::timed_out,
              .cause = "stopped at the time limit",
              .next_step = "try again with a longer --timeout"};
  } else {
    ended_ = {.cause = "the host's file server never answered",
              .next_step = "ask the operator whether a login script there waits for input"};
  }
}

Error Session::why_it_closed(const ssh::ChannelState& state) const {
  if (state.failure) return *state.failure;
  return {.code = client_->greeted() ? ErrorCode::outcome_unknown : ErrorCode::failed,
          .cause = "the host's file server ended early",
          .next_step = "check the file before trying again",
          .detail = printable(said_)};
}

bool is_interruption(const Error& error) {
  return error.code == ErrorCode::outcome_unknown || error.code == ErrorCode::cancelled ||
         error.code == ErrorCode::timed_out;
}

Error nothing_changed(Error error) {
  if (error.code == ErrorCode::outcome_unknown) {
    error.code = ErrorCode::failed;
    error.next_step = "nothing was changed, so try again";
  }
  return error;
}

Error cancellation() {
  return {.code = ErrorCode::cancelled, .cause = "cancelled", .next_step = "repeat it to go on"};
}

}  // namespace sshgate::transfer
