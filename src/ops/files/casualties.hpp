// What replacing files does to their other hard links and their attributes, in words.
#pragma once

#include <string>
#include <vector>

#include "api/answer.hpp"
#include "base/file_tree.hpp"

namespace sshgate::ops::files {

class Casualties {
 public:
  enum class Where { host, local };
  explicit Casualties(Where where) : where_(where) {}

  void add(const std::string& path, const FileInfo& old, bool in_place);

  [[nodiscard]] std::string for_approver() const;
  void tell(api::Answer& answer, bool dropped_attributes) const;

 private:
  Where where_;
  std::vector<std::string> split_;
  std::vector<std::string> overwritten_;
  std::vector<std::string> uncounted_;
};

}  // namespace sshgate::ops::files
