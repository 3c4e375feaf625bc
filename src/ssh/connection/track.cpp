#include "ssh/connection/track.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/utf8.hpp"

namespace sshgate::ssh {
namespace {

Error request_refused(const std::string& host, const ChannelRequest& request) {
  std::string what = "to run a command";
  if (request.kind == ChannelRequest::Kind::shell) what = "to start a shell";
  if (request.kind == ChannelRequest::Kind::subsystem)
    what = "the subsystem " + quote(request.text);
  return {.code = ErrorCode::failed,
          .cause = fmt::format("{} refused {}", host, what),
          .next_step = "ask the operator what the account may do there"};
}

Error forward_refused(const std::string& host, bool forbidden) {
  if (forbidden) {
    return {.code = ErrorCode::failed,
            .cause = fmt::format("{} does not allow forwarding to that destination", host),
            .next_step = "ask the operator to check AllowTcpForwarding and PermitOpen in its sshd"};
  }
  return {.code = ErrorCode::unreachable,
          .cause = fmt::format("{} could not connect to the destination", host),
          .next_step = "check that something listens there"};
}

}  // namespace

Track::Track(Wire& wire, std::string host) : wire_(&wire), host_(std::move(host)) {}

Track::Track(Wire& wire, std::string host, std::unique_ptr<WireChannel> incoming)
    : role(Role::used),
      wire_(&wire),
      host_(std::move(host)),
      channel_(std::move(incoming)),
      inbox_(channel_->inbox),
      request_(ChannelRequest{.kind = ChannelRequest::Kind::forward}),
      phase_(Phase::open) {}

bool Track::is_session() const {
  return !request_ || request_->kind != ChannelRequest::Kind::forward;
}

bool Track::has_ended() const {
  return state_.eof || state_.exit_status || !state_.exit_signal.empty() || state_.failure;
}

void Track::assign(ChannelRequest request) {
  if (request.lane == Lane::bulk) inbox_->start_wide();
  request_ = std::move(request);
  assigned_at = Clock::now();
}

void Track::begin_open() {
  channel_ = wire_->new_channel();
  channel_->inbox = inbox_;
  phase_ = Phase::opening;
}

void Track::advance() {
  if (phase_ == Phase::opening) collect_open();
  if (is_granted()) {
    if (abandoned_at_ || state_.failure) {
      close();
    } else {
      if (request_ && phase_ != Phase::running) ask();
      run();
    }
  }
  if (std::exchange(news_, false)) inbox_->publish(state_);
}

void Track::collect_open() {
  const Step step = channel_->open(request_.value_or(ChannelRequest{}));
  was_granted_ = step == Step::accepted;
  if (was_granted_) phase_ = Phase::open;
  if (step != Step::refused || !wire_->alive()) return;
  if (abandoned_at_) {
    finish();
  } else if (is_session()) {
    phase_ = Phase::bounced;
  } else {
    refuse(forward_refused(host_, channel_->heard.forbidden));
  }
}

void Track::ask() {
  if (phase_ == Phase::open && channel_->heard.closed && is_session()) return;
  if (phase_ == Phase::open) phase_ = request_->pty ? Phase::asking_pty : Phase::asking;
  if (phase_ == Phase::asking_pty) {
    const Step step = channel_->request_pty();
    if (step == Step::waiting || !wire_->alive()) return;
    if (step == Step::refused) {
      refuse({.code = ErrorCode::failed,
              .cause = fmt::format("{} refused to give a terminal", host_),
              .next_step = "try without one, or ask the operator to check PermitTTY in its sshd"});
      return;
    }
    phase_ = Phase::asking;
  }
  if (departure_ == Departure::pending) news_ = true;
  departure_ = Departure::left;
  const Step step = is_session() ? channel_->request(*request_) : Step::accepted;
  if (step == Step::waiting || (step == Step::refused && !wire_->alive())) return;
  news_ = true;
  phase_ = Phase::running;
  if (step == Step::refused) {
    refuse(request_refused(host_, *request_));
  } else {
    state_.started = true;
  }
}

void Track::run() {
  if (phase_ == Phase::done || state_.failure) return;
  const Heard& heard = channel_->heard;
  if (phase_ == Phase::running) {
    if (!heard.closed && !wanted_signal_.empty()) {
      channel_->send_signal(std::exchange(wanted_signal_, {}));
    }
    if (wants_room_ && channel_->send_window() > 0 && !wire_->backlogged()) {
      wants_room_ = false;
      news_ = true;
    }
  }
  if (phase_ >= Phase::asking) {
    if (wants_eof_ && !heard.closed && !std::exchange(sent_eof_, true)) channel_->send_eof();
    if (const auto grant = inbox_->next_grant(channel_->holds_output())) channel_->grant(*grant);
  }
  if (!std::exchange(channel_->heard.news, false)) return;
  news_ = true;
  state_.exit_status = heard.exit_status;
  state_.exit_signal = heard.exit_signal;
  if (channel_->holds_output()) return;
  // The reply to the request came before these, but may not have been collected yet.
  if (phase_ == Phase::asking && (heard.eof || heard.closed)) ask();
  if (phase_ == Phase::done) return;
  state_.eof = heard.eof || heard.closed;
  if (heard.closed) close();
}

// A server keeps the slot until it has closed its side, which waits for the program to end.
void Track::close() {
  if (!sent_close_) sent_close_ = channel_->close();
  if (channel_->heard.closed) finish();
}

void Track::finish() {
  if (departure_ == Departure::pending) departure_ = Departure::turned_away;
  state_.closed = true;
  phase_ = Phase::done;
  channel_.reset();
  news_ = false;
  inbox_->publish(state_);
}

void Track::abandon() {
  if (!abandoned_at_) abandoned_at_ = Clock::now();
  if (phase_ == Phase::queued || phase_ == Phase::bounced) finish();
}

void Track::turn_away() { finish(); }

void Track::refuse(Error why) {
  if (departure_ == Departure::pending) departure_ = Departure::refused;
  state_.failure = std::move(why);
  state_.closed = true;
  news_ = true;
  if (is_granted()) {
    close();
  } else {
    finish();
  }
}

void Track::lose_link(const Error& why) {
  if (phase_ == Phase::done) return;
  if (!state_.failure) state_.failure = why;
  finish();
}

std::size_t Track::send(std::string_view bytes) {
  std::size_t sent = 0;
  if (phase_ == Phase::running && !state_.closed && !wants_eof_ && !wire_->backlogged()) {
    const auto size = std::min(bytes.size(), channel_->send_window());
    if (size > 0) sent = channel_->write(bytes.substr(0, size));
  }
  wants_room_ = sent < bytes.size() && !wants_eof_;
  return sent;
}

void Track::send_eof() {
  wants_eof_ = true;
  advance();
}

void Track::send_signal(std::string_view name) {
  wanted_signal_ = name;
  advance();
}

}  // namespace sshgate::ssh
