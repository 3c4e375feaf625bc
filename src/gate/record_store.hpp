// A private directory of small, versioned JSON records, one file for each id.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/os/file.hpp"

namespace sshgate::gate {

// Ids must be safe as file names.
class RecordStore {
 public:
  explicit RecordStore(std::string directory) : directory_(std::move(directory)) {}

  [[nodiscard]] Result<> save(const std::string& id, json::object record,
                              os::Durability durability) const;

  // Nothing if it is missing, damaged, or of a later format.
  [[nodiscard]] std::optional<json::object> load(const std::string& id) const;
  [[nodiscard]] std::vector<json::object> load_all() const;

  // Once this succeeds, not even a power cut brings the record back.
  [[nodiscard]] Result<> remove(const std::string& id) const;

  // Removes the oldest records, so that none is older than `age` and at most `count` remain.
  void prune(Duration age, std::size_t count) const;

  [[nodiscard]] const std::string& directory() const { return directory_; }

 private:
  [[nodiscard]] std::string path_of(const std::string& id) const;

  std::string directory_;
};

}  // namespace sshgate::gate
