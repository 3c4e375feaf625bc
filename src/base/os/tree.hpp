// Walking a local tree.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/file_tree.hpp"

namespace sshgate::os {

[[nodiscard]] FileInfo info_of(int fd);

// Of the name itself, be it a link. Missing if it cannot be looked at; errno then says why.
[[nodiscard]] FileInfo info_at(int directory_fd, const std::string& name);

struct WalkOptions {
  std::vector<std::string> excludes;
  bool descend = true;
  bool follow_file_links = false;  // Links to directories are never followed.
};

// Visits the root, as "", even if it is missing, and then all below it, parents first. `root` has
// its links resolved.
[[nodiscard]] Result<> walk_tree(const std::string& root, const WalkOptions& options,
                                 const std::function<void(const TreeEntry&)>& visit);

}  // namespace sshgate::os
