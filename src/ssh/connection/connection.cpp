#include "ssh/connection/connection.hpp"

#include <poll.h>

#include <algorithm>
#include <exception>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "base/os/tcp.hpp"

namespace sshgate::ssh {
namespace {

constexpr int kSilentIntervalsAllowed = 3;
// How late a keepalive's answer may be before new work goes to a fresh connection.
constexpr Duration kKeepaliveGrace = std::chrono::seconds{5};
constexpr std::size_t kMostBytesPerTurn = std::size_t{1} << 20;
constexpr std::size_t kUsualPacketBytes = std::size_t{32} << 10;
constexpr std::chrono::milliseconds kNearRoundTrip{5};
constexpr Duration kListenCheckInterval{5};
constexpr std::size_t kMostUnaccepted = 128;

}  // namespace

ConnectionChannel::ConnectionChannel(std::shared_ptr<Connection> connection,
                                     std::shared_ptr<Track> track)
    : connection_(std::move(connection)), track_(std::move(track)) {}

ConnectionChannel::~ConnectionChannel() {
  const auto lock = connection_->enter();
  track_->abandon();
  connection_->waker_.wake();
}

ChannelState ConnectionChannel::receive(std::string& out, std::string& err) {
  auto taken = track_->inbox()->take(out, err);
  if (taken.grant_due) connection_->waker_.wake();
  return std::move(taken.state);
}

std::size_t ConnectionChannel::send(std::string_view bytes) {
  std::size_t total = 0;
  while (total < bytes.size()) {
    const auto piece = bytes.substr(total, kMostBytesPerTurn);
    const auto lock = connection_->enter();
    // libssh writes each packet by itself, and each would wake the server. A far link is idle most
    // of the time, and there a burst that starts with one large segment can wait on a delayed ACK.
    const bool gathers = piece.size() > kUsualPacketBytes && connection_->wire_ &&
                         connection_->wire_->round_trip() < kNearRoundTrip;
    if (gathers) os::gather_writes(connection_->wire_->fd(), true);
    const auto sent = track_->send(piece);
    if (gathers) os::gather_writes(connection_->wire_->fd(), false);
    if (connection_->slots_.note_sent(*track_)) connection_->waker_.wake();
    connection_->hand_back();
    total += sent;
    if (sent < piece.size()) break;
  }
  return total;
}

void ConnectionChannel::send_eof() {
  const auto lock = connection_->enter();
  track_->send_eof();
  connection_->hand_back();
}

void ConnectionChannel::send_signal(std::string_view name) {
  const auto lock = connection_->enter();
  track_->send_signal(name);
  connection_->hand_back();
}

std::string ConnectionChannel::server_banner() const {
  return connection_->settings_.rules.server_banner;
}

std::optional<std::chrono::microseconds> ConnectionChannel::round_trip() const {
  const auto lock = connection_->enter();
  return connection_->wire_ ? connection_->wire_->round_trip() : std::nullopt;
}

Departure ConnectionChannel::await_departure(const Stop& stop, Deadline deadline) {
  for (;;) {
    {
      const auto lock = connection_->enter();
      if (track_->departure() != Departure::pending) return track_->departure();
      if (stop.requested() || Clock::now() >= deadline) {
        track_->abandon();
        return Departure::pending;
      }
      // Whatever ends the wait is published, and so makes the descriptor readable again.
      track_->inbox()->hush();
    }
    os::wait_readable({ready_fd(), stop.fd()}, deadline);
  }
}

std::optional<Error> ConnectionChannel::failure() const {
  const auto lock = connection_->enter();
  return track_->state().failure;
}

Connection::Connection(std::unique_ptr<Wire> wire, Settings settings)
    : settings_(std::move(settings)),
      wire_(std::move(wire)),
      slots_(*wire_, settings_.rules),
      pump_([this] { pump(); }) {}

Connection::~Connection() {
  {
    const auto lock = enter();
    closing_ = true;
  }
  waker_.wake();
  pump_.join();
}

// Whoever waits holds the turnstile, so a busy pump cannot take the lock twice in a row.
std::unique_lock<std::mutex> Connection::enter() const {
  const std::lock_guard turn{turnstile_};
  return std::unique_lock{mutex_};
}

// A caller's turn may have read from the link or left bytes unsent, unknown to the pump.
void Connection::hand_back() {
  if (!wire_) return;
  wire_->flush();
  if (wire_->bytes_heard() != bytes_tended_ || wire_->backlogged() || !wire_->alive()) {
    waker_.wake();
  }
}

// By the wall clock, which goes on while a laptop sleeps.
bool Connection::usable() const {
  if (!wire_ || retired_ || slots_.limit() == 0 || !wire_->alive()) return false;
  const auto interval = settings_.keepalive_interval;
  return interval <= Duration::zero() || settings_.never_idles ||
         Duration{unix_time_ms() - heard_at_wall_ms_} < interval + kKeepaliveGrace;
}

std::unique_ptr<ConnectionChannel> Connection::hand_out(std::shared_ptr<Track> track,
                                                        const ChannelRequest& request) {
  if (!track) return nullptr;
  try {
    track->inbox()->attach();
  } catch (...) {
    track->abandon();
    throw;
  }
  if (request.lane != Lane::control) idle_ttl_ = request.idle_ttl;
  busy_ = slots_.busy();
  was_in_use_ = true;
  wire_->flush();
  waker_.wake();
  return std::make_unique<ConnectionChannel>(shared_from_this(), std::move(track));
}

std::unique_ptr<ConnectionChannel> Connection::start(const ChannelRequest& request) {
  const auto lock = enter();
  return usable() ? hand_out(slots_.start(request), request) : nullptr;
}

std::unique_ptr<ConnectionChannel> Connection::take(const Taking& taking) {
  const auto lock = enter();
  if (!usable()) return nullptr;
  auto track = slots_.take(taking.standby, taking.sample.lane);
  if (track && taking.keep_spares) slots_.stock(taking.standby, taking.soon_renewed);
  return hand_out(std::move(track), taking.sample);
}

std::optional<std::uint16_t> Connection::listen(const RemoteForward& forward, const Stop& stop,
                                                Deadline deadline) {
  const Bell::Listener listener{*settings_.bell};
  do {
    listener.clear();
    const auto lock = enter();
    if (!listening_) {
      listening_ = Listening{.forward = forward};
      waker_.wake();
    }
    if (listening_->step == Step::accepted) return listening_->forward.port;
    if (listening_->step == Step::refused || !wire_) break;
  } while (os::wait_readable({listener.fd(), stop.fd()}, deadline) && !stop.requested());
  return std::nullopt;
}

std::unique_ptr<ConnectionChannel> Connection::accept() {
  const auto lock = enter();
  if (incoming_.empty()) return nullptr;
  auto track = std::move(incoming_.front());
  incoming_.pop_front();
  return hand_out(std::move(track), {});
}

void Connection::set_rider(Rider* rider) {
  auto lock = enter();
  next_rider_ = rider;
  auto* const last = rider_.load();
  lock.unlock();
  waker_.wake();
  if (last != nullptr && last != rider) rider_.wait(last);
}

void Connection::renew_spares() {
  const auto lock = enter();
  slots_.renew_spares();
  waker_.wake();
}

void Connection::retire() {
  const auto lock = enter();
  retired_ = true;
  slots_.stop_stocking();
  waker_.wake();
}

Connection::Status Connection::status() const {
  const auto lock = enter();
  const auto channels = slots_.in_use();
  return {.ended = !wire_,
          .usable = usable(),
          .channels = channels,
          .spares = slots_.spares(),
          .limit = slots_.limit(),
          .idle = channels > 0 ? Duration{} : elapsed_since(used_at_)};
}

void Connection::pump() {
  std::vector<pollfd> watched(2);
  try {
    for (;;) {
      if (watched[1].revents != 0) waker_.clear();
      auto lock = enter();
      if (rider_.exchange(next_rider_) != next_rider_) rider_.notify_all();
      wire_->exchange();
      const auto due = tend();
      if (!due) break;
      // Until a session has started, sshd holds each small packet back until the last one is
      // acknowledged: 40 ms on every exchange through a tunnel or a jump host.
      if (watched[0].revents != 0) os::acknowledge_now(wire_->fd());
      const short events = wire_->backlogged() ? POLLIN | POLLOUT : POLLIN;
      watched = {{.fd = wire_->fd(), .events = events}, {.fd = waker_.fd(), .events = POLLIN}};
      lock.unlock();
      if (auto* const rider = rider_.load()) {
        const auto more = rider->take_turn();
        watched.insert(watched.end(), more.begin(), more.end());
      }
      os::wait_for(watched, *due);
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // Out of memory or descriptors: this link ends, and its channels are told.
  }
  end();
}

std::optional<Deadline> Connection::tend() {
  const auto silence = watch_silence();
  const bool was_backlogged = wire_->backlogged();
  const auto listening_due = tend_listening();
  const auto slots_due = slots_.tend();
  const auto idleness = watch_idleness();
  wire_->flush();
  const auto busy = slots_.busy();
  if (std::exchange(busy_, busy) > busy) settings_.bell->ring();
  if (closing_ || !silence || !idleness || !wire_->alive()) return std::nullopt;
  const bool missed_something =
      wire_->bytes_heard() != bytes_tended_ || (was_backlogged && !wire_->backlogged());
  return missed_something ? Clock::now()
                          : std::min({*silence, listening_due, slots_due, *idleness});
}

Deadline Connection::tend_listening() {
  if (!listening_) return kNoDeadline;
  if (listening_->step == Step::waiting) {
    listening_->step = wire_->listen(listening_->forward);
    if (listening_->step != Step::waiting) settings_.bell->ring();
  }
  for (auto& channel : wire_->take_incoming()) {
    auto track = slots_.adopt(std::move(channel));
    if (incoming_.size() >= kMostUnaccepted) {
      track->abandon();
      continue;
    }
    incoming_.push_back(std::move(track));
    settings_.bell->ring();
  }
  // The system client's answer comes on a socket that the pump does not watch.
  return listening_->step == Step::waiting ? Clock::now() + kListenCheckInterval : kNoDeadline;
}

std::optional<Deadline> Connection::watch_silence() {
  const auto now = Clock::now();
  if (std::exchange(bytes_tended_, wire_->bytes_heard()) != wire_->bytes_heard()) {
    heard_at_ = now;
    heard_at_wall_ms_ = unix_time_ms();
    keepalives_unanswered_ = 0;
  }
  const auto interval = settings_.keepalive_interval;
  if (interval <= Duration::zero()) return kNoDeadline;
  if (now >= heard_at_ + interval * (keepalives_unanswered_ + 1)) {
    if (++keepalives_unanswered_ >= kSilentIntervalsAllowed) return std::nullopt;
    if (!listening_ || listening_->step != Step::waiting) wire_->send_keepalive();
  }
  return heard_at_ + interval * (keepalives_unanswered_ + 1);
}

std::optional<Deadline> Connection::watch_idleness() {
  const bool in_use = slots_.in_use() > 0;
  if (std::exchange(was_in_use_, in_use)) used_at_ = Clock::now();
  if (in_use) return kNoDeadline;
  if (retired_ || slots_.limit() == 0) return std::nullopt;
  if (settings_.never_idles) return kNoDeadline;
  const auto expiry = used_at_ + idle_ttl_.value_or(settings_.idle_ttl);
  return Clock::now() < expiry ? std::optional{expiry} : std::nullopt;
}

void Connection::end() {
  std::unique_ptr<Wire> wire;
  {
    const auto lock = enter();
    const bool silent = keepalives_unanswered_ >= kSilentIntervalsAllowed;
    slots_.lose_link({.code = ErrorCode::outcome_unknown,
                      .cause = fmt::format(fmt::runtime(silent ? "{} stopped answering"
                                                               : "the connection to {} was lost"),
                                           settings_.rules.host),
                      .next_step = "check what happened on the host before trying again"});
    incoming_.clear();
    wire = std::move(wire_);
    rider_ = nullptr;
  }
  rider_.notify_all();
  settings_.bell->ring();
}

}  // namespace sshgate::ssh
