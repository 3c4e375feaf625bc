#include "base/os/tree.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>

#include "base/os/links.hpp"
#include "base/os/portable.hpp"
#include "base/utf8.hpp"

namespace sshgate::os {
namespace {

FileInfo info_from(const struct stat& status) {
  const std::array<std::int64_t, 6> identity = {static_cast<std::int64_t>(status.st_ino),
                                                status.st_size,
                                                modified_time(status).tv_sec,
                                                modified_time(status).tv_nsec,
                                                changed_time(status).tv_sec,
                                                changed_time(status).tv_nsec};
  return {.size = static_cast<std::uint64_t>(status.st_size),
          .modified = modified_time(status).tv_sec,
          .stamp = std::hash<std::string_view>{}(
              {reinterpret_cast<const char*>(identity.data()), sizeof identity}),
          .uid = status.st_uid,
          .gid = status.st_gid,
          .mode = static_cast<std::uint16_t>(status.st_mode & 07777U),
          .kind = kind_of_mode(status.st_mode),
          .links = static_cast<std::uint16_t>(std::min<nlink_t>(status.st_nlink, UINT16_MAX))};
}

class TreeWalk {
 public:
  TreeWalk(const std::string& root, const WalkOptions& options,
           const std::function<void(const TreeEntry&)>& visit)
      : root_(root), options_(options), visit_(visit) {}

  Result<> enter(const std::string& directory, std::size_t depth) {
    if (depth > kMaxTreeDepth) return too_large_a_tree();
    const auto path = join_path(root_, directory);
    auto opened = TRY(open_resolved(path, O_RDONLY | O_DIRECTORY));
    const std::unique_ptr<DIR, int (*)(DIR*)> stream{::fdopendir(opened.get()), ::closedir};
    if (!stream) return system_failure("list " + printable(path));
    const int fd = opened.release();
    std::vector<std::string> names;
    for (errno = 0; const auto* entry = ::readdir(stream.get()); errno = 0) {
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") names.emplace_back(name);
      if (++entries_ > kMaxTreeEntries) return too_large_a_tree();
    }
    if (errno != 0) return system_failure("list " + printable(path));
    std::ranges::sort(names);
    for (const auto& name : names) {
      TreeEntry entry{.path = join_path(directory, name), .info = info_at(fd, name)};
      if (!entry.info.exists() && errno != ENOENT) return system_failure("list " + printable(path));
      const bool is_directory = entry.info.kind == FileKind::directory;
      if (!entry.info.exists() || is_excluded(options_.excludes, entry.path, is_directory))
        continue;
      if (entry.info.kind == FileKind::link && options_.follow_file_links) follow(entry);
      visit_(entry);
      if (is_directory) TRY(enter(entry.path, depth + 1));
    }
    return {};
  }

 private:
  void follow(TreeEntry& entry) const {
    auto resolved = resolve_links(join_path(root_, entry.path));
    const auto info = resolved ? info_at(AT_FDCWD, *resolved) : FileInfo{};
    if (info.kind != FileKind::file) return;
    entry.info = info;
    entry.resolved = *std::move(resolved);
  }

  const std::string& root_;
  const WalkOptions& options_;
  const std::function<void(const TreeEntry&)>& visit_;
  std::size_t entries_ = 0;
};

}  // namespace

FileInfo info_of(int fd) {
  struct stat status{};
  return ::fstat(fd, &status) == 0 ? info_from(status) : FileInfo{};
}

FileInfo info_at(int directory_fd, const std::string& name) {
  struct stat status{};
  const bool found = ::fstatat(directory_fd, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0;
  return found ? info_from(status) : FileInfo{};
}

Result<> walk_tree(const std::string& root, const WalkOptions& options,
                   const std::function<void(const TreeEntry&)>& visit) {
  const auto info = info_at(AT_FDCWD, root);
  if (!info.exists() && errno != ENOENT) return system_failure("look at " + printable(root));
  visit({.info = info});
  if (info.kind != FileKind::directory || !options.descend) return {};
  return TreeWalk{root, options, visit}.enter("", 0);
}

}  // namespace sshgate::os
