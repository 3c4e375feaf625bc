// What a call asks to have run, whatever the host.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gate/call.hpp"
#include "remote/command.hpp"

namespace sshgate::ops::run {

struct Order {
  std::vector<std::string> steps;  // One, except in a plan.
  remote::Command settings;        // All but the text, and what depends on the host.
  std::vector<std::pair<std::string, std::string>> secrets;  // Variable, and the secret's name.
  std::optional<bool> pty;                                   // Else as the host has it.
};

// Reads --command-file into the call's arguments and opens --stdin-file as its input, so that a
// request which waits for approval holds what they held.
[[nodiscard]] Result<Order> take_order(gate::Call& call);

}  // namespace sshgate::ops::run
