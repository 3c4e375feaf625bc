// Keeps the caller's files that a download or `run --output` is about to replace or delete.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gate/call.hpp"
#include "ops/files/casualties.hpp"
#include "transfer/backups.hpp"
#include "transfer/local_files.hpp"

namespace sshgate::ops::files {

class LocalBackup {
 public:
  LocalBackup(gate::Call& call, transfer::LocalFiles& local) : call_(call), local_(local) {}

  // Before the verdict. Links and special files are passed over. `planned` is what is to be there,
  // with a time of zero if that is not known.
  void will_replace(const std::string& path, const FileInfo& old, const FileInfo& planned);
  // `source` is the host that the new content comes from, if any.
  void describe(gate::Intent& intent, const inventory::Host* source) const;

  [[nodiscard]] Result<> take();  // After the verdict.
  // After the change. Whether `undo` has anything to restore; the answer's fields say so too.
  bool settle(api::Answer& answer);

 private:
  gate::Call& call_;
  transfer::LocalFiles& local_;
  std::vector<transfer::SavedFile> chosen_;
  std::vector<transfer::RemovedDirectory> directories_;
  transfer::BackupRoom room_;
  Casualties casualties_{Casualties::Where::local};
  std::vector<std::string> too_large_;
  std::optional<transfer::BackupWriter> writer_;
};

// Apart from the hosts' backups, so that repeated downloads do not push those out.
[[nodiscard]] std::string local_backup_directory(const gate::Call& call);

}  // namespace sshgate::ops::files
