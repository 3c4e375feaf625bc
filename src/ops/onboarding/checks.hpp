// What `doctor` can find out on this machine alone. No finding holds an address or a key's path.
#pragma once

#include <string>
#include <vector>

#include "gate/call.hpp"

namespace sshgate::ops::onboarding {

enum class Level { ok, note, warning, problem };

struct Finding {
  Level level = Level::ok;
  std::string check;  // "files", "vault", or "host NAME".
  std::string text;
  std::string fix;
};

// Works without Call::settings.
[[nodiscard]] std::vector<Finding> check_installation(gate::Call& call);

[[nodiscard]] std::vector<Finding> check_entry(gate::Call& call, const inventory::Host& host);

}  // namespace sshgate::ops::onboarding
