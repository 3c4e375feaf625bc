// Putting back what a backup holds.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ops/files/site.hpp"

namespace sshgate::ops::files {

struct Restoration {
  transfer::SavedFile saved;
  FileInfo now;
  std::optional<std::string> now_bytes;  // As far as a backup could hold them.
  std::string now_sha256;
};

[[nodiscard]] Result<> require_restorable(const Restoration& file);
[[nodiscard]] bool is_as_it_was_left(const Restoration& file, bool has_modes = true);
[[nodiscard]] Result<bool> is_restored(const Restoration& file, const transfer::Backup& backup);

struct Survey {
  std::vector<Restoration> files;  // Those that do not have their old content.
  std::vector<Place> missing_directories;
  std::vector<transfer::RemovedDirectory> removed;  // Those of them that the request removed.
  std::vector<std::string> changed;                 // Those that someone else has changed since.
};

[[nodiscard]] Result<Survey> survey(Site& site, const transfer::Backup& backup);

// Each file whole or not at all, unless it changed after the survey. Fails with the first error.
// Directories that the request made are removed if that leaves them empty.
[[nodiscard]] Result<> restore(Site& site, const transfer::Backup& backup, const Survey& survey);

}  // namespace sshgate::ops::files
