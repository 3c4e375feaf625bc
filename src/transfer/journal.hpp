// What one transfer leaves for the next between the same two places.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "transfer/plan.hpp"

namespace sshgate::transfer {

// How far large files got, and which files are known to be equal at both ends. Losing it costs
// only time. Safe to call from any thread.
class Journal {
 public:
  // `target` and `source` each name a machine and a root.
  Journal(const std::string& directory, std::string_view target, std::string source);

  // For the names of part files; the same as last time, so that those left behind are found.
  [[nodiscard]] const std::string& tag() const { return tag_; }
  [[nodiscard]] bool follows_interruption() const { return interrupted_; }

  // How many leading bytes the part file has; zero if the source has changed since.
  [[nodiscard]] std::uint64_t progress_of(const Item& item) const;
  void set_progress(const Item& item, std::uint64_t bytes);

  // `remote` and `local_stamp` describe the file as it now is at either end.
  [[nodiscard]] bool known_equal(const Item& item, const FileInfo& remote,
                                 std::uint64_t local_stamp) const;
  void note_equal(const Item& item, const FileInfo& remote, std::uint64_t local_stamp);

  void save_progress();  // Until finish(), the transfer counts as interrupted.
  void finish(bool complete);

 private:
  [[nodiscard]] std::string key_of(const Item& item, const FileInfo& info,
                                   std::uint64_t stamp) const;
  [[nodiscard]] std::string progress_key(const Item& item) const;

  std::string source_;
  std::string directory_;
  std::string stem_;
  std::string tag_;
  bool interrupted_ = false;
  std::vector<std::uint64_t> known_;  // Sorted.

  mutable std::mutex mutex_;
  std::map<std::string, std::uint64_t> progress_;
  std::vector<std::uint64_t> noted_;
};

// Removes a directory's oldest files until the rest are within every limit.
struct Retention {
  Duration age;
  std::size_t files = 0;
  std::uint64_t bytes = 0;
};
void prune(const std::string& directory, const Retention& limits);

}  // namespace sshgate::transfer
