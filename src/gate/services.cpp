#include "gate/services.hpp"

namespace sshgate::gate {

void Residents::for_each(const std::function<void(const Resident&)>& visit) const {
  const std::lock_guard lock{mutex_};
  for (const auto& [type, resident] : residents_) {
    if (resident) visit(*resident);
  }
}

void Residents::clear() {
  decltype(residents_) leaving;  // Destroyed unlocked: their threads may still ask for another.
  const std::lock_guard lock{mutex_};
  leaving.swap(residents_);
}

}  // namespace sshgate::gate
