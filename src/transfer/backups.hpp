// What writes replaced, kept in sshgate's home so that they can be undone.
#pragma once

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "base/file_tree.hpp"
#include "base/os/fd.hpp"

namespace sshgate::transfer {

inline constexpr std::uint64_t kLargestBackedUpFile = 16 * 1024 * 1024;
inline constexpr std::uint64_t kLargestBackup = 64 * 1024 * 1024;  // For one request on one host.

// What those limits leave to one backup.
class BackupRoom {
 public:
  [[nodiscard]] bool take(std::uint64_t size) {
    if (size > std::min(kLargestBackedUpFile, left_)) return false;
    left_ -= size;
    return true;
  }

 private:
  std::uint64_t left_ = kLargestBackup;
};

struct SavedFile {
  std::string path;
  FileInfo before;           // Missing if the request created the file.
  FileInfo after;            // Missing if it removed the file. Kind, size and time.
  std::string after_sha256;  // Empty for a file so large that size and time must do.
  std::uint64_t offset = 0;  // Of the old content in the backup.
};

struct RemovedDirectory {
  std::string path;
  FileInfo before;
};

struct BackupLabel {
  std::string host;
  std::string destination;  // Where the host's name led at the time.
  unsigned caller_uid = 0;
  bool elevated = false;
};

// One request's backup for one host. Unless committed, it leaves nothing behind.
class BackupWriter {
 public:
  BackupWriter(std::string directory, const std::string& request_id, BackupLabel label);
  BackupWriter(const BackupWriter&) = delete;
  BackupWriter& operator=(const BackupWriter&) = delete;
  ~BackupWriter();

  [[nodiscard]] Result<> add(SavedFile file, std::string_view old_bytes);  // From any thread.
  void add(RemovedDirectory directory) { removed_.push_back(std::move(directory)); }
  [[nodiscard]] bool empty() const { return files_.empty() && removed_.empty(); }

  // Once this returns the backup is on disk, and the files may be changed.
  [[nodiscard]] Result<> commit();
  void discard();  // For a change that did not happen after all.

  // Once the work is done: what it left alone after all, and what it created. Losing this loses no
  // content, so it cannot fail.
  struct Amendment {
    std::set<std::string> untouched;
    std::map<std::string, SavedFile> left;  // Their `after` and its hash, if not known beforehand.
    std::vector<SavedFile> added;
    std::vector<std::string> directories;  // Parents first.
  };
  void amend(Amendment amendment);

 private:
  [[nodiscard]] Result<> open();
  [[nodiscard]] Result<> append_index(bool sync);

  std::string directory_;
  std::string path_;
  BackupLabel label_;
  bool committed_ = false;

  std::mutex mutex_;
  os::Fd file_;
  std::uint64_t size_ = 0;
  std::vector<SavedFile> files_;
  std::vector<std::string> directories_;
  std::vector<RemovedDirectory> removed_;
};

struct Backup {
  BackupLabel label;
  std::vector<SavedFile> files;
  std::vector<std::string> directories;  // That the request made, parents first.
  std::vector<RemovedDirectory> removed;
  os::Fd contents;

  [[nodiscard]] Result<std::string> old_bytes(const SavedFile& file) const;
};

// One for each host; none if the request changed no file or its backups have expired.
[[nodiscard]] Result<std::vector<Backup>> backups_of(const std::string& directory,
                                                     const std::string& request_id);

}  // namespace sshgate::transfer
