// Tests a host: logs in and learns its OS and shell. For `host test`, `doctor`, `init` and
// `host discover --probe`.
#pragma once

#include <string>

#include "gate/call.hpp"
#include "ssh/pool.hpp"

namespace sshgate::ops::reach {

struct Findings {
  ssh::LoginReport login;   // Empty where a kept connection stood in for a new login.
  std::string fingerprint;  // Of the host key; empty if not known.
  std::string os;           // As the inventory writes these two; empty if not known.
  std::string shell;
  std::string note;  // Worth telling the caller, if not empty.
};

// The permit comes from a gate::Probe of `target`, which resolve_target makes from any Host, in
// the inventory or not. Changes nothing, here or there; safe to call on any thread.
[[nodiscard]] Result<Findings> probe_host(gate::Call& call, const Permit& permit,
                                          const gate::Target& target);

// Writes what is new to the host's entry in the inventory. An `os` that is set stays.
[[nodiscard]] Result<> record_findings(gate::Call& call, const Permit& permit,
                                       const inventory::Host& host, const Findings& findings);

}  // namespace sshgate::ops::reach
