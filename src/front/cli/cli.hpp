// The `sshgate` command: parses, calls and prints.
#pragma once

#include <string>
#include <vector>

namespace sshgate::cli {

// Returns the exit code. `words` excludes the program's name.
[[nodiscard]] int run(const std::vector<std::string>& words);

}  // namespace sshgate::cli
