// Says how a command ended, and what to do about it.
#pragma once

#include "api/answer.hpp"
#include "remote/command.hpp"

namespace sshgate::ops::run {

struct Circumstances {
  bool argument_vector = false;  // The command came as several words.
  bool plain_exec = false;
};

// Sets the status, exit_code and their kin. `answer` already holds the output, which hints draw on.
void explain_outcome(const remote::Outcome& outcome, const remote::Command& command,
                     Circumstances circumstances, api::Answer& answer);

}  // namespace sshgate::ops::run
