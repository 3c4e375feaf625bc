// Runs a plan's steps on one host.
#pragma once

#include "ops/run/host_work.hpp"

namespace sshgate::ops::run {

// In order, up to the first that fails; each is audited before it starts and when it ends.
// `alone`: this is the request's only host, so its output may stream.
[[nodiscard]] api::Answer run_plan(gate::Call& call, const Permit& permit, HostWork& work,
                                   bool alone);

}  // namespace sshgate::ops::run
