// Whole-file reads, atomic writes and locks. Paths are plain strings.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/fd.hpp"
#include "base/result.hpp"

namespace sshgate::os {

inline constexpr unsigned kPrivateFile = 0600;

// open() with O_CLOEXEC added.
[[nodiscard]] Result<Fd> open_file(const std::string& path, int flags,
                                   unsigned mode = kPrivateFile);

// A missing file has the code not_found.
[[nodiscard]] Result<std::string> read_file(const std::string& path, std::size_t max_bytes);

enum class Durability { synced, cached };

// Readers see the old bytes or the new, never a mixture. An existing file keeps its mode, and a
// symbolic link stays one; a new file is private.
[[nodiscard]] Result<> write_atomically(const std::string& path, std::string_view bytes,
                                        Durability durability = Durability::synced);

// Makes the directory and its missing parents, each with mode 0700.
[[nodiscard]] Result<> make_private_directories(const std::string& path);

// The names in a directory, sorted; none if it cannot be read.
[[nodiscard]] std::vector<std::string> list_directory(const std::string& path);

// Removes a file or a tree. One that is not there is no error.
void remove_path(const std::string& path);

// Differs whenever the file at a path was changed or replaced.
struct FileStamp {
  bool exists = false;
  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  std::int64_t modified_ns = 0;
  std::int64_t changed_ns = 0;

  bool operator==(const FileStamp&) const = default;
};
[[nodiscard]] FileStamp stamp_of(const std::string& path);

// An exclusive lock, held until the descriptor closes. Fails with timed_out at the deadline.
[[nodiscard]] Result<Fd> lock_file(const std::string& path, Deadline deadline = kNoDeadline);

// `path` made absolute against `directory`, with a leading "~/" standing for `home`.
[[nodiscard]] std::string absolute_path(std::string_view path, std::string_view directory,
                                        std::string_view home);
[[nodiscard]] std::string parent_of(std::string_view path);

}  // namespace sshgate::os
