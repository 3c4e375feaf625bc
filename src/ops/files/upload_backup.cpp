#include "ops/files/upload_backup.hpp"

#include <algorithm>
#include <mutex>

#include "base/utf8.hpp"
#include "edit/document.hpp"
#include "transfer/stripes.hpp"

namespace sshgate::ops::files {

UploadBackup::UploadBackup(Shipment& shipment)
    : shipment_(shipment), old_(shipment.plan.files.size() + shipment.plan.removals.size()) {
  transfer::BackupRoom room;
  for (std::size_t index = 0; index < old_.size(); ++index) {
    const auto& old = item(index).target;
    if (!old.exists() || old.kind == FileKind::directory) continue;
    const auto path = shipment.plan.target_of(item(index));
    if (old.kind == FileKind::file &&
        shipment.site.verdict_on(path, PathUse::read) != policy::Verdict::deny &&
        room.take(old.size)) {
      chosen_.push_back(index);
    } else {
      left_out_.push_back(path);
    }
    if (index < shipment.plan.files.size()) {
      shipment.site.will_replace(path, old, !chosen_.empty() && chosen_.back() == index);
    }
  }
}

const transfer::Item& UploadBackup::item(std::size_t index) const {
  const auto& plan = shipment_.plan;
  return index < plan.files.size() ? plan.files[index] : plan.removals[index - plan.files.size()];
}

Result<> UploadBackup::take(transfer::BackupWriter& backup) {
  const auto& plan = shipment_.plan;
  const auto save = [&](std::size_t index, const Result<transfer::Loaded>& old,
                        const Result<os::Fd>& source) -> Result<> {
    const auto& file = item(index);
    if (!old) return old.error().code == ErrorCode::not_found ? Result<>{} : fail(old.error());
    transfer::SavedFile saved{plan.target_of(file), old->info, file.source};
    saved.after.mode = old->info.mode;
    if (file.source.exists() && file.source.size <= transfer::kLargestBackedUpFile && source) {
      saved.after_sha256 = TRY(transfer::digest_of(source->get(), file.source.size));
    }
    old_[index].saved = true;
    old_[index].markers = static_cast<std::int64_t>(edit::count_markers(old->bytes));
    return backup.add(std::move(saved), old->bytes);
  };

  std::mutex mutex;
  Result<> outcome;
  const auto wanted = [&](std::size_t i) {
    return transfer::Wanted{plan.target_of(item(chosen_[i])), item(chosen_[i]).target.size};
  };
  TRY(transfer::load_all(
      shipment_.site.remote(), chosen_.size(), wanted, [&](const auto& unit, auto loaded) {
        std::vector<std::string> paths;
        for (const auto i : unit.files) {
          if (item(chosen_[i]).source.exists()) paths.push_back(plan.source_of(item(chosen_[i])));
        }
        auto sources = shipment_.local.open(paths, transfer::LocalFiles::Open::read);
        sources.resize(loaded.size());  // Removals come last, and have no source.
        for (std::size_t i = 0; i < loaded.size(); ++i) {
          auto saved = save(chosen_[unit.files[i]], loaded[i], sources[i]);
          const std::lock_guard lock{mutex};
          if (outcome) outcome = std::move(saved);
        }
      }));
  if (!outcome)
    outcome.error().cause = "nothing was changed, for lack of a backup: " + outcome.error().cause;
  TRY(outcome);
  for (const auto& gone : plan.removals) {
    if (gone.target.kind == FileKind::directory) backup.add({plan.target_of(gone), gone.target});
  }
  return backup.commit();
}

bool UploadBackup::leaves_added() const {
  const auto& plan = shipment_.plan;
  const auto added =
      std::ranges::count_if(plan.files, [](const auto& file) { return !file.target.exists(); });
  return added + std::ssize(plan.directories) > kMostAddedToUndo;
}

void UploadBackup::amend(transfer::BackupWriter& backup, const Place& root) const {
  const auto& plan = shipment_.plan;
  transfer::BackupWriter::Amendment amendment;
  for (std::size_t index = 0; index < old_.size(); ++index) {
    if (item(index).target.exists() && !old_[index].touched) {
      amendment.untouched.insert(plan.target_of(item(index)));
    }
  }
  if (leaves_added()) return backup.amend(std::move(amendment));
  for (std::size_t index = 0; index < plan.files.size(); ++index) {
    const auto& file = plan.files[index];
    if (file.target.exists() || !old_[index].touched) continue;
    amendment.added.push_back({.path = plan.target_of(file), .after = file.source});
  }
  amendment.directories = root.missing_parents;
  for (const auto& made : plan.directories) amendment.directories.push_back(plan.target_of(made));
  backup.amend(std::move(amendment));
}

transfer::CopyHooks UploadBackup::hooks() {
  const auto inspect = [this](std::size_t file, std::string_view bytes,
                              std::size_t beyond) -> Result<> {
    if (bytes.find('\0') != std::string_view::npos) return {};
    // A marker counts in the piece where it starts.
    const auto markers = static_cast<std::int64_t>(edit::count_markers(
        {bytes.data(), bytes.size() + std::min(beyond, output::kRedacted.size() - 1)}));
    if (markers == 0 || old_[file].markers.fetch_sub(markers) >= markers) return {};
    auto refusal = edit::new_marker_refused().value();
    refusal.cause = printable(shipment_.plan.source_of(item(file))) + ": " + refusal.cause;
    return fail(std::move(refusal));
  };
  return {.inspect = inspect,
          .has_backup = [this](std::size_t file) { return old_[file].saved; },
          .may_overwrite = shipment_.site.may_overwrite(),
          .touches = [this](std::size_t index, bool touched) { old_[index].touched = touched; }};
}

}  // namespace sshgate::ops::files
