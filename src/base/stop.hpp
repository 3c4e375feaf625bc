// A request, from any thread, that some work should end.
#pragma once

#include <atomic>

#include "base/os/waker.hpp"

namespace sshgate {

class Stop {
 public:
  void request() {
    requested_ = true;
    waker_.wake();
  }
  [[nodiscard]] bool requested() const { return requested_; }

  // Readable for good once a stop was requested: for os::wait_readable or poll.
  [[nodiscard]] int fd() const { return waker_.fd(); }

 private:
  std::atomic<bool> requested_ = false;
  os::Waker waker_;
};

}  // namespace sshgate
