// Starts programs that outlive their starter.
#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"

namespace sshgate::os {

struct DetachedProgram {
  std::vector<std::string> argv;         // argv[0] is a path.
  std::vector<std::string> environment;  // "NAME=value".
  int stdout_fd = -1;                    // Else /dev/null, as stdin and stderr are.
};

// In a session of its own, as nobody's child, in `/`, with no other inherited descriptor.
[[nodiscard]] Result<> start_detached(DetachedProgram program);

// The null-terminated array that exec takes. It points into `strings`.
[[nodiscard]] std::vector<char*> exec_vector(std::vector<std::string>& strings);

// "NAME=value" for each of these that is set.
[[nodiscard]] std::vector<std::string> inherited_environment(const std::vector<std::string>& names);

// Returns true in a copy of this single-threaded process that has left its session and its
// standard streams, and false in the original.
[[nodiscard]] bool fork_into_background();

}  // namespace sshgate::os
