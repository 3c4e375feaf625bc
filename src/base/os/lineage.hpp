// Who is behind this process.
#pragma once

#include <string>

namespace sshgate::os {

// Names the nearest ancestor that is not a passing shell or wrapper: the agent that runs each of
// its commands in a new `bash -c`, or a person's interactive shell. Stable for that process's life.
[[nodiscard]] std::string calling_process_name();

}  // namespace sshgate::os
