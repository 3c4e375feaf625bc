// The paths that a shell pattern stands for.
#pragma once

#include <glob.h>

#include <string>
#include <vector>

namespace sshgate::os {

// Sorted; none if nothing matches.
[[nodiscard]] inline std::vector<std::string> paths_matching(const std::string& pattern) {
  glob_t found{};
  std::vector<std::string> paths;
  if (::glob(pattern.c_str(), 0, nullptr, &found) == 0) {
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  ::globfree(&found);
  return paths;
}

}  // namespace sshgate::os
