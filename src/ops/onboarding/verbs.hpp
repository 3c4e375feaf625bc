// The verbs that take an operator from nothing to a working gateway.
#pragma once

#include "gate/call.hpp"

namespace sshgate::ops::onboarding {

[[nodiscard]] Result<api::Answer> init(gate::Call& call);
[[nodiscard]] Result<api::Answer> set_passphrase(gate::Call& call);
[[nodiscard]] Result<api::Answer> remove_passphrase(gate::Call& call);
[[nodiscard]] Result<api::Answer> import_hosts(gate::Call& call);
[[nodiscard]] Result<api::Answer> discover(gate::Call& call);
[[nodiscard]] Result<api::Answer> doctor(gate::Call& call);

// The part of `init` that needs a terminal. Returns the name of a new host that works, if any does.
[[nodiscard]] Result<std::string> guide_first_run(gate::Call& call);

}  // namespace sshgate::ops::onboarding
