// Lets any number of threads poll for a change that another announces.
#pragma once

#include <mutex>
#include <vector>

#include "base/os/waker.hpp"

namespace sshgate::ssh {

// Takes no other lock, so may be rung under any.
class Bell {
 public:
  // Make one, look at the state, then wait on fd(); clear() before each further look.
  class Listener : public os::Waker {
   public:
    explicit Listener(Bell& bell) : bell_(bell) {
      const std::lock_guard lock{bell_.mutex_};
      bell_.listeners_.push_back(this);
    }
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    ~Listener() {
      const std::lock_guard lock{bell_.mutex_};
      std::erase(bell_.listeners_, this);
    }

   private:
    Bell& bell_;
  };

  void ring() {
    const std::lock_guard lock{mutex_};
    for (const auto* listener : listeners_) listener->wake();
  }

 private:
  std::mutex mutex_;
  std::vector<const Listener*> listeners_;
};

}  // namespace sshgate::ssh
