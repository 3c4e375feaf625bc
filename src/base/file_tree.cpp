#include "base/file_tree.hpp"

#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <functional>

#include <fmt/format.h>

#include "base/utf8.hpp"

namespace sshgate {
namespace {

constexpr std::string_view kPartSuffix = ".sshgate.part";
constexpr std::size_t kLongestPartStem = 200;  // Leaves room within a name's 255 bytes.

bool glob_matches_entry(std::string_view pattern, const std::string& path, bool is_directory) {
  if (pattern.ends_with('/')) {
    if (!is_directory) return false;
    pattern.remove_suffix(1);
  }
  const bool from_root = pattern.find('/') != std::string_view::npos;
  if (pattern.starts_with("./")) pattern.remove_prefix(1);
  if (pattern.starts_with('/')) pattern.remove_prefix(1);
  if (pattern.starts_with("**/") && glob_matches_entry(pattern.substr(3), path, is_directory)) {
    return true;
  }
  const bool crosses_slashes = pattern.find("**") != std::string_view::npos;
  const char* subject = path.c_str() + (from_root ? 0 : path.size() - base_name(path).size());
  return ::fnmatch(std::string{pattern}.c_str(), subject, crosses_slashes ? 0 : FNM_PATHNAME) == 0;
}

}  // namespace

FileKind kind_of_mode(std::uint32_t st_mode) {
  if (S_ISREG(st_mode)) return FileKind::file;
  if (S_ISDIR(st_mode)) return FileKind::directory;
  if (S_ISLNK(st_mode)) return FileKind::link;
  return FileKind::special;
}

std::string_view name_of(FileKind kind) {
  switch (kind) {
    case FileKind::missing:
      return "missing";
    case FileKind::file:
      return "file";
    case FileKind::directory:
      return "directory";
    case FileKind::link:
      return "link";
    case FileKind::special:
      break;
  }
  return "special file";
}

Error changed_meanwhile(std::string_view path) {
  return {.cause = printable(path) + " changed meanwhile, so it was left as it is",
          .next_step = "look at it again, and repeat the call if it still applies"};
}

Failure too_large_a_tree() {
  return fail(
      ErrorCode::invalid,
      fmt::format("the tree has more than {} entries or {} levels", kMaxTreeEntries, kMaxTreeDepth),
      "take it in parts, or leave some out with --exclude");
}

void append_entry(std::string& listing, const TreeEntry& entry) {
  listing.append(reinterpret_cast<const char*>(&entry.info), sizeof entry.info);
  listing.append(entry.path).push_back('\0');
  listing.append(entry.resolved).push_back('\0');
}

Result<std::vector<TreeEntry>> parse_listing(std::string_view listing) {
  std::vector<TreeEntry> entries;
  while (!listing.empty()) {
    const auto path_end = listing.find('\0', sizeof(FileInfo));
    const auto end =
        path_end == std::string_view::npos ? path_end : listing.find('\0', path_end + 1);
    if (end == std::string_view::npos) {
      return fail(ErrorCode::failed, "the list of local files was cut short", "try again");
    }
    auto& entry = entries.emplace_back();
    std::memcpy(&entry.info, listing.data(), sizeof(FileInfo));
    entry.path = listing.substr(sizeof(FileInfo), path_end - sizeof(FileInfo));
    entry.resolved = listing.substr(path_end + 1, end - path_end - 1);
    listing.remove_prefix(end + 1);
  }
  return entries;
}

std::string join_path(std::string_view directory, std::string_view name) {
  std::string path{directory};
  if (!path.empty() && !name.empty() && !path.ends_with('/')) path += '/';
  return path.append(name);
}

std::string_view base_name(std::string_view path) {
  while (path.ends_with('/')) path.remove_suffix(1);
  return path.substr(path.rfind('/') + 1);
}

std::string part_path(std::string_view path, std::string_view tag) {
  const auto name = base_name(path);
  const auto stem = name.size() <= kLongestPartStem
                        ? std::string{name}
                        : fmt::format("{:x}", std::hash<std::string_view>{}(name));
  return fmt::format("{}.{}.{}{}", path.substr(0, path.size() - name.size()), stem, tag,
                     kPartSuffix);
}

bool is_excluded(const std::vector<std::string>& patterns, const std::string& path,
                 bool is_directory) {
  return path.ends_with(kPartSuffix) || std::ranges::any_of(patterns, [&](const auto& pattern) {
           return glob_matches_entry(pattern, path, is_directory);
         });
}

}  // namespace sshgate
