// A loopback TCP relay that plays a slow or failing network.
#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <thread>

#include "base/os/waker.hpp"
#include "base/time.hpp"
#include "support/loopback.hpp"

namespace sshgate::test {

// It delays bytes and limits nothing else: no loss, no slow start, no cap on bandwidth.
class Relay {
 public:
  explicit Relay(std::uint16_t target_port, Duration round_trip = {});
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay();

  [[nodiscard]] std::uint16_t port() const { return listener_.port; }
  [[nodiscard]] int connections_accepted() const { return accepted_; }
  [[nodiscard]] std::int64_t bytes_passed() const { return passed_; }  // Both ways.

  // Passes nothing on, and closes nothing, until thawed.
  void freeze(bool frozen = true);
  void freeze_after(std::int64_t bytes) { freeze_at_ = passed_ + bytes; }
  [[nodiscard]] bool is_frozen() const { return frozen_; }

  // Drops every present connection, now or once `bytes` more have passed. New ones work.
  void cut();
  void cut_after(std::int64_t bytes) { cut_at_ = passed_ + bytes; }

 private:
  struct Flow;
  struct Pair;
  static constexpr auto kNever = std::numeric_limits<std::int64_t>::max();

  void serve();

  std::uint16_t target_port_;
  Clock::duration one_way_;
  Listener listener_ = listen_on_loopback();
  os::Waker waker_;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> frozen_ = false;
  std::atomic<int> accepted_ = 0;
  std::atomic<std::int64_t> passed_ = 0;
  std::atomic<std::int64_t> cut_at_ = kNever;
  std::atomic<std::int64_t> freeze_at_ = kNever;
  std::thread thread_;
};

}  // namespace sshgate::test
