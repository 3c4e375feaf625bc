// Does one request's work on many hosts.
//
//   auto fleet = TRY(fleet::resolve(call));
//   ...one effect for each member that has a target; Intent::hosts_stand_alone...
//   const auto permit = TRY(call.admit(intent));
//   return fleet::fan_out(call, permit, fleet, work);
#pragma once

#include <functional>
#include <vector>

#include "gate/call.hpp"

namespace sshgate::ops::fleet {

struct Member {
  const inventory::Host* host = nullptr;
  Result<gate::Target> target;  // An error here is the host's result, and stops no other.
};

struct Fleet {
  std::vector<Member> members;
  bool single = false;  // The target is one host's own name, so the answer is that host's.
  std::size_t parallel = 0;
  std::size_t batch = 0;
  bool fail_fast = false;
};

// The call's target and pace. Contacts no host.
[[nodiscard]] Result<Fleet> resolve(gate::Call& call);

// Fails with the first member's error if none has a target, since there is then nothing to admit.
[[nodiscard]] Result<> require_a_target(const Fleet& fleet);

// The work for members[index], on any thread. What it adds to `record` is audited with its status.
using Work = std::function<Result<api::Answer>(std::size_t index, json::object& record)>;

// Reports progress to the job, audits each host's result, and folds them into one answer.
[[nodiscard]] api::Answer fan_out(gate::Call& call, const Permit& permit, const Fleet& fleet,
                                  const Work& work);

}  // namespace sshgate::ops::fleet
