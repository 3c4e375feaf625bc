#include "support/relay.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <deque>
#include <list>
#include <string>
#include <vector>

#include "support/child.hpp"

namespace sshgate::test {

// Bytes on their way in one direction. An empty chunk marks the end of the stream.
struct Relay::Flow {
  struct Chunk {
    Deadline due;
    std::string bytes;
    std::size_t sent = 0;
  };
  static constexpr std::size_t kMostInFlight = std::size_t{64} << 20;

  os::Fd source;
  std::deque<Chunk> chunks;
  std::size_t in_flight = 0;
  bool ended = false;

  [[nodiscard]] bool wants_input() const { return !ended && in_flight < kMostInFlight; }

  void take_in(Deadline due, std::string& buffer) {
    const auto size = ::recv(source.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (size < 0 && errno == EAGAIN) return;
    ended = size <= 0;
    chunks.push_back({.due = due, .bytes = buffer.substr(0, ended ? 0 : size)});
    in_flight += chunks.back().bytes.size();
  }

  // Returns how many bytes, at most `allowance`, it passed to `sink`.
  std::int64_t pass_on(int sink, std::int64_t allowance) {
    std::int64_t passed = 0;
    while (!chunks.empty() && chunks.front().due <= Clock::now() && passed < allowance) {
      auto& chunk = chunks.front();
      const auto size = std::min<std::size_t>(chunk.bytes.size() - chunk.sent, allowance - passed);
      if (chunk.bytes.empty()) ::shutdown(sink, SHUT_WR);
      const auto sent = ::send(sink, &chunk.bytes[chunk.sent], size, MSG_DONTWAIT | MSG_NOSIGNAL);
      if (sent < 0 && errno == EAGAIN) break;
      passed += std::max<std::int64_t>(sent, 0);
      chunk.sent = sent < 0 ? chunk.bytes.size() : chunk.sent + sent;
      if (chunk.sent < chunk.bytes.size()) break;
      in_flight -= chunk.bytes.size();
      chunks.pop_front();
    }
    return passed;
  }
};

struct Relay::Pair {
  std::array<Flow, 2> flows;
  Deadline opens;  // After what TCP's own handshake would cost.
};

Relay::Relay(std::uint16_t target_port, Duration round_trip)
    : target_port_(target_port),
      one_way_(Clock::duration{round_trip} / 2),
      thread_([this] { serve(); }) {}

Relay::~Relay() {
  stopping_ = true;
  waker_.wake();
  thread_.join();
}

void Relay::freeze(bool frozen) {
  frozen_ = frozen;
  waker_.wake();
}

void Relay::cut() {
  cut_at_ = 0;
  waker_.wake();
  if (!eventually([this] { return cut_at_ == kNever; })) throw std::runtime_error("relay is stuck");
}

void Relay::serve() {
  std::list<Pair> pairs;
  std::string buffer(std::size_t{256} << 10, '\0');
  os::set_nonblocking(listener_.socket.get());
  for (waker_.clear(); !stopping_; waker_.clear()) {
    while (os::Fd client{::accept4(listener_.socket.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
      ++accepted_;
      auto server = connect_to_loopback(target_port_);
      if (!server) continue;
      const int on = 1;
      for (const int fd : {client.get(), server.get()}) {
        ::setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
      }
      auto& pair = pairs.emplace_back();
      pair.flows[0].source = std::move(client);
      pair.flows[1].source = std::move(server);
      pair.opens = Clock::now() + 2 * one_way_;
    }
    std::vector<pollfd> watched = {{.fd = waker_.fd(), .events = POLLIN},
                                   {.fd = listener_.socket.get(), .events = POLLIN}};
    Deadline next = Clock::now() + std::chrono::hours{1};
    for (auto& [flows, opens] : pairs) {
      for (std::size_t side = 0; side < 2 && !frozen_; ++side) {
        auto& flow = flows.at(side);
        const int sink = flows.at(1 - side).source.get();
        if (flow.wants_input()) flow.take_in(std::max(Clock::now(), opens) + one_way_, buffer);
        passed_ += flow.pass_on(sink, cut_at_ - passed_);
        if (passed_ >= freeze_at_) {
          freeze_at_ = kNever;
          frozen_ = true;
        }
        if (flow.wants_input()) watched.push_back({.fd = flow.source.get(), .events = POLLIN});
        if (flow.chunks.empty()) continue;
        if (const auto due = flow.chunks.front().due; due > Clock::now()) {
          next = std::min(next, due);
        } else {
          watched.push_back({.fd = sink, .events = POLLOUT});
        }
      }
    }
    const auto open_before = pairs.size();
    const bool cutting = passed_ >= cut_at_;
    pairs.remove_if([cutting](const Pair& pair) {
      return cutting || std::ranges::all_of(pair.flows, [](const Flow& flow) {
               return flow.ended && flow.chunks.empty();
             });
    });
    if (cutting) cut_at_ = kNever;
    if (pairs.size() != open_before) continue;
    // ppoll, since poll's whole milliseconds would add to the round trip.
    const auto pause = std::max(next - Clock::now(), Clock::duration::zero());
    const timespec timeout{.tv_sec = pause / std::chrono::seconds{1},
                           .tv_nsec = (pause % std::chrono::seconds{1}).count()};
    ::ppoll(watched.data(), watched.size(), &timeout, nullptr);
  }
}

}  // namespace sshgate::test
