// The caller's files, by way of its front's errands.
#pragma once

#include "base/os/tree.hpp"
#include "gate/front.hpp"
#include "transfer/local_files.hpp"

namespace sshgate::ops::files {

class FrontFiles final : public transfer::LocalFiles {
 public:
  explicit FrontFiles(gate::Front& front) : front_(front) {}

  std::vector<Result<os::Fd>> open(const std::vector<std::string>& paths, Open how) override;
  std::vector<Result<std::uint64_t>> change(const std::vector<transfer::Change>& changes) override;

  // As os::walk_tree visits them: the root comes first.
  [[nodiscard]] Result<std::vector<TreeEntry>> walk(const std::string& root,
                                                    const os::WalkOptions& options);
  [[nodiscard]] Result<FileInfo> info(const std::string& path);
  [[nodiscard]] Result<> make_parents(const std::string& path);
  [[nodiscard]] Result<> replace(const std::string& path, const std::string& part,
                                 const transfer::Attributes& attributes, const FileInfo& expected);
  void remove(const std::string& part);

 private:
  gate::Front& front_;
};

}  // namespace sshgate::ops::files
