#include "ops/reach/rejected_passwords.hpp"

#include <map>
#include <mutex>

#include <fmt/format.h>

#include "crypto/sha256.hpp"

namespace sshgate::ops::reach {
namespace {

// As long as pam_faillock counts failures by default.
constexpr auto kRestAfterRejection = std::chrono::minutes{15};

class Rejections : public gate::Resident {
 public:
  explicit Rejections(gate::Services& /*services*/) {}

  void add(const std::string& key) {
    const std::lock_guard lock{mutex_};
    rests_until_[key] = Clock::now() + kRestAfterRejection;
  }

  bool holds(const std::string& key) {
    const std::lock_guard lock{mutex_};
    const auto found = rests_until_.find(key);
    return found != rests_until_.end() && Clock::now() < found->second;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, Deadline> rests_until_;
};

}  // namespace

void withhold_if_rejected(gate::Services& services, const inventory::Host& host,
                          remote::Elevation& elevation) {
  if (!elevation.password) return;
  auto& rejections = services.resident<Rejections>();
  auto key =
      crypto::sha256_hex(fmt::format("{}\n{}\n{}\n{}", host.name, host.user,
                                     static_cast<int>(elevation.method), *elevation.password));
  if (rejections.holds(key)) {
    elevation.password.reset();
    elevation.password_withheld = true;
  } else {
    elevation.on_rejection = [&rejections, key = std::move(key)] { rejections.add(key); };
  }
}

}  // namespace sshgate::ops::reach
