// Gets a command started on a POSIX host, by whichever way the host allows.
#pragma once

#include "remote/command.hpp"

namespace sshgate::remote::posix {

enum class Input { follows, none };  // With none, the end of input travels with the command.

// An error means that the command provably did not start. Otherwise it has started, or else its
// line had already left when the stop, the deadline or the link's end came.
[[nodiscard]] Result<Started> launch(const Access& access, const Command& command, Input input,
                                     Deadline deadline);

}  // namespace sshgate::remote::posix
