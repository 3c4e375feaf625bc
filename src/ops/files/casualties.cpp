#include "ops/files/casualties.hpp"

#include <fmt/format.h>

#include "ops/files/site.hpp"

namespace sshgate::ops::files {

void Casualties::add(const std::string& path, const FileInfo& old, bool in_place) {
  if (old.kind != FileKind::file) return;
  if (old.links == 0) uncounted_.push_back(path);
  if (old.links > 1) (in_place ? overwritten_ : split_).push_back(path);
}

std::string Casualties::for_approver() const {
  return listed("splits from other hard links, which keep the old content", split_) +
         listed("also changes under other hard links", overwritten_) +
         listed("may split from other hard links, which the host does not count", uncounted_);
}

void Casualties::tell(api::Answer& answer, bool dropped_attributes) const {
  if (!split_.empty()) {
    answer.fields["split_hard_links"] = first_of(split_);
    answer.notes.push_back(
        fmt::format("replacing {} splits it from its other hard links, which keep the old content; "
                    "`ln -f` joins them again{}",
                    one_and_more(split_),
                    where_ == Where::host ? ", and --in-place would have kept them" : ""));
  }
  if (!uncounted_.empty()) {
    answer.notes.push_back(fmt::format(
        "the host does not say whether {} has other hard links; any keep the old content",
        one_and_more(uncounted_)));
  }
  if (dropped_attributes) {
    answer.fields["attributes_kept"] = false;
    answer.notes.emplace_back(
        "if a replaced file had an ACL or extended attributes, set them again: keeping them "
        "needs a shell with GNU cp on the host");
  }
}

}  // namespace sshgate::ops::files
