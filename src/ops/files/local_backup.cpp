#include "ops/files/local_backup.hpp"

#include <fmt/format.h>

#include "base/os/tree.hpp"
#include "base/utf8.hpp"
#include "ops/files/site.hpp"
#include "ops/files/undo.hpp"

namespace sshgate::ops::files {

void LocalBackup::will_replace(const std::string& path, const FileInfo& old,
                               const FileInfo& planned) {
  if (old.kind == FileKind::directory) directories_.push_back({path, old});
  if (old.kind != FileKind::file) return;
  if (planned.exists()) casualties_.add(path, old, false);
  if (!room_.take(old.size)) return too_large_.push_back(path);
  chosen_.push_back({.path = path, .before = old, .after = planned});
  chosen_.back().after.mode = old.mode;
}

void LocalBackup::describe(gate::Intent& intent, const inventory::Host* source) const {
  if (!too_large_.empty()) {
    intent.effects.emplace_back(gate::UseLocalPath{
        .path = too_large_.front(), .use = gate::UseLocalPath::Use::discard, .source = source});
  }
  intent.details += casualties_.for_approver();
  intent.details += listed("cannot be undone, being too large to back up", too_large_);
  if (!chosen_.empty()) allow_undo(intent);
}

Result<> LocalBackup::take() {
  writer_.emplace(local_backup_directory(call_), call_.job->id(),
                  transfer::BackupLabel{.caller_uid = call_.caller.uid});
  for (const auto& directory : directories_) writer_->add(directory);
  const auto save = [this](std::size_t index, const Result<os::Fd>& file) -> Result<> {
    if (!file) return fail(file.error());
    auto& saved = chosen_[index];
    saved.before = os::info_of(file->get());
    return writer_->add(saved,
                        TRY(os::read_all(file->get(), transfer::kLargestBackedUpFile, saved.path)));
  };
  auto saved = local_.read_each(chosen_, save).and_then([this] { return writer_->commit(); });
  if (!saved)
    saved.error().cause = "nothing was replaced, for lack of a backup: " + saved.error().cause;
  return saved;
}

// For a file that cannot be opened, or that someone else has changed, the plan stands.
bool LocalBackup::settle(api::Answer& answer) {
  if (!writer_) return false;
  casualties_.tell(answer, false);
  transfer::BackupWriter::Amendment amendment;
  std::ignore =
      local_.read_each(chosen_, [&](std::size_t index, const Result<os::Fd>& file) -> Result<> {
        if (!file) return {};
        const auto& saved = chosen_[index];
        const auto now = os::info_of(file->get());
        if (now.stamp == saved.before.stamp) {
          amendment.untouched.insert(saved.path);
          return {};
        }
        const auto& planned = saved.after;
        const bool is_ours = planned.exists() && (planned.modified == 0 || now.looks_like(planned));
        if (!is_ours) return {};
        auto& left = amendment.left[saved.path];
        left.after = now;
        if (now.size <= transfer::kLargestBackedUpFile) {
          left.after_sha256 = transfer::digest_of(file->get(), now.size).value_or("");
        }
        return {};
      });
  writer_->amend(std::move(amendment));
  if (!too_large_.empty()) {
    answer.fields["no_backup"] = first_of(too_large_);
    answer.notes.push_back(
        fmt::format("`undo` cannot restore {}: too large to back up", one_and_more(too_large_)));
  }
  if (!writer_->empty()) answer.fields["undo"] = call_.job->id();
  return !writer_->empty();
}

std::string local_backup_directory(const gate::Call& call) {
  return call.services.home.path("undo-local");
}

}  // namespace sshgate::ops::files
