// Files and trees as both ends of a transfer describe them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace sshgate {

inline constexpr std::size_t kMaxTreeEntries = 1'000'000;
inline constexpr std::size_t kMaxTreeDepth = 200;

enum class FileKind : std::uint8_t { missing, file, directory, link, special };

[[nodiscard]] FileKind kind_of_mode(std::uint32_t st_mode);
[[nodiscard]] std::string_view name_of(FileKind kind);

struct FileInfo {
  std::uint64_t size = 0;
  std::int64_t modified = 0;  // Unix seconds, which is all that SFTP carries.
  std::uint64_t stamp = 0;    // Of a local file: differs after any change to it.
  std::uint32_t uid = 0;
  std::uint32_t gid = 0;
  std::uint16_t mode = 0;  // Permission bits.
  FileKind kind = FileKind::missing;
  std::uint16_t links = 0;  // How many names it has; zero if a host has not counted them.

  [[nodiscard]] bool exists() const { return kind != FileKind::missing; }
  // By kind, size and time, which is all that every host can tell.
  [[nodiscard]] bool looks_like(const FileInfo& other) const {
    return kind == other.kind && size == other.size && modified == other.modified;
  }
  bool operator==(const FileInfo&) const = default;
};

struct TreeEntry {
  std::string path;  // Relative to the tree's root, which is "".
  FileInfo info;
  std::string resolved;  // For a link that was followed: the absolute path that `info` describes.
};

[[nodiscard]] Failure too_large_a_tree();
[[nodiscard]] Error changed_meanwhile(std::string_view path);

// For passing a tree between the programs of one build; never stored.
void append_entry(std::string& listing, const TreeEntry& entry);
[[nodiscard]] Result<std::vector<TreeEntry>> parse_listing(std::string_view listing);

// Either side may be empty.
[[nodiscard]] std::string join_path(std::string_view directory, std::string_view name);
[[nodiscard]] std::string_view base_name(std::string_view path);  // Ignores trailing slashes.

// Where a file's new content waits until it is whole. Hidden, so that no `conf.d/*` loads it.
[[nodiscard]] std::string part_path(std::string_view path, std::string_view tag);

// A glob without a slash matches a name at any depth; one with a slash matches from the root; one
// that ends in a slash matches only directories. Unfinished part files are always excluded.
[[nodiscard]] bool is_excluded(const std::vector<std::string>& patterns, const std::string& path,
                               bool is_directory);

}  // namespace sshgate
