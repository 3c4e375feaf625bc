// The standard streams and the controlling terminal.
#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

namespace sshgate::os {

enum class Echo { on, off };

// Whether this process is in the foreground of a terminal, so that a person can be asked.
[[nodiscard]] bool can_prompt();

// One line from the terminal. Ctrl-C and Ctrl-D give `cancelled`.
[[nodiscard]] Result<std::string> prompt_line(std::string_view prompt, Echo echo);

// Whether stdout is a pipe or file that stderr does not share, so its reader sees no notes.
[[nodiscard]] bool stdout_is_captured();

// Whether somebody has put data on stdin. Waits only for an earlier stage of the same pipeline,
// never on an idle pipe that was merely inherited.
[[nodiscard]] bool stdin_has_data();

}  // namespace sshgate::os
