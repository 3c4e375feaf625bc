#include "transfer/plan.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/utf8.hpp"

namespace sshgate::transfer {
namespace {

Failure in_the_way(const Plan& plan, const Item& item) {
  return fail(ErrorCode::failed,
              fmt::format("{} is a {}, where the source has a {}; nothing was changed",
                          printable(plan.target_of(item)), name_of(item.target.kind),
                          name_of(item.source.kind)),
              item.path.empty() ? "name another target"
              : item.target.kind == FileKind::link
                  ? "leave it out with --exclude, and transfer it alone to follow the link"
                  : "move it away, or leave it out with --exclude");
}

bool names_only_a_directory(std::string_view path) {
  const auto name = base_name(path);
  return path.ends_with('/') || path == "~" || name == "." || name == "..";
}

}  // namespace

std::uint64_t Plan::bytes() const {
  std::uint64_t total = 0;
  for (const auto& file : files) total += file.source.size;
  return total;
}

Result<> compare_trees(Plan& plan, std::vector<TreeEntry> source, std::vector<TreeEntry> target,
                       bool remove_extra) {
  std::ranges::sort(target, {}, &TreeEntry::path);
  std::vector<bool> matched(target.size());
  for (auto& entry : source) {
    Item item{
        .path = std::move(entry.path), .source = entry.info, .resolved = std::move(entry.resolved)};
    const auto there = std::ranges::lower_bound(target, item.path, {}, &TreeEntry::path);
    if (there != target.end() && there->path == item.path) {
      item.target = there->info;
      matched[there - target.begin()] = true;
    }
    if (item.source.kind != FileKind::file && item.source.kind != FileKind::directory) {
      // What the target has below a skipped link is not known to be extra.
      const auto below = item.path + '/';
      for (auto kept = std::ranges::lower_bound(target, below, {}, &TreeEntry::path);
           kept != target.end() && kept->path.starts_with(below); ++kept) {
        matched[kept - target.begin()] = true;
      }
      plan.skipped.push_back(std::move(item));
    } else if (item.target.exists() && item.target.kind != item.source.kind) {
      return in_the_way(plan, item);
    } else if (item.source.kind == FileKind::directory) {
      if (!item.target.exists()) plan.directories.push_back(std::move(item));
    } else {
      const bool alike = item.target.exists() && item.target.size == item.source.size &&
                         item.target.modified == item.source.modified;
      (alike ? plan.alike : plan.files).push_back(std::move(item));
    }
  }
  for (auto i = target.size(); remove_extra && i-- > 0;) {
    if (!matched[i]) plan.removals.push_back({.path = target[i].path, .target = target[i].info});
  }
  return {};
}

bool goes_inside(std::string_view source, FileKind source_kind, std::string_view target,
                 FileKind target_kind) {
  if (source_kind != FileKind::directory) {
    return names_only_a_directory(target) || target_kind == FileKind::directory;
  }
  return names_only_a_directory(target) && !names_only_a_directory(source);
}

}  // namespace sshgate::transfer
