// The caller's files, which only its own front may touch.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/os/fd.hpp"
#include "transfer/backups.hpp"
#include "transfer/file_client.hpp"

namespace sshgate::transfer {

// Paths are absolute and hold no link. Safe to call from any thread. There is a result for each
// thing asked, in order; if the front has gone, each is `cancelled`.
class LocalFiles {
 public:
  enum class Open { read, update, create };       // `create` replaces whatever has the name.
  static constexpr std::size_t kMostAtOnce = 64;  // For open().

  LocalFiles() = default;
  LocalFiles(const LocalFiles&) = delete;
  LocalFiles& operator=(const LocalFiles&) = delete;
  virtual ~LocalFiles() = default;

  [[nodiscard]] virtual std::vector<Result<os::Fd>> open(const std::vector<std::string>& paths,
                                                         Open how) = 0;
  // For `replace`, the attributes are set on the replacement first, and its stamp is the result.
  [[nodiscard]] virtual std::vector<Result<std::uint64_t>> change(
      const std::vector<Change>& changes) = 0;

  [[nodiscard]] Result<os::Fd> open_one(const std::string& path, Open how) {
    return std::move(open({path}, how).front());
  }

  // Opens any number of files for reading, and visits each in turn until that fails.
  using Visit = std::function<Result<>(std::size_t index, const Result<os::Fd>& file)>;
  [[nodiscard]] Result<> read_each(const std::vector<SavedFile>& files, const Visit& visit);
};

// Fills `buffer`, but for what lies past the end of the file.
[[nodiscard]] Result<> read_at(int fd, std::uint64_t offset, std::size_t length,
                               std::string& buffer);
[[nodiscard]] Result<> write_at(int fd, std::uint64_t offset, std::string_view bytes,
                                std::string_view name);
// Closes a copy of the descriptor: a network file system reports failed writes only then.
[[nodiscard]] Result<> confirm_written(int fd, std::string_view name);
[[nodiscard]] Result<std::string> digest_of(int fd, std::uint64_t length);

}  // namespace sshgate::transfer
