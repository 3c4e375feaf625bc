// `undo` of what a download or `run --output` replaced or deleted on the caller's machine.

#include <algorithm>

#include <fmt/format.h>

#include "base/id.hpp"
#include "base/os/tree.hpp"
#include "ops/files/front_files.hpp"
#include "ops/files/local_backup.hpp"
#include "ops/files/restore.hpp"
#include "ops/files/undo.hpp"
#include "transfer/whole_file.hpp"

namespace sshgate::ops::files {
namespace {

class LocalUndoing {
 public:
  LocalUndoing(gate::Call& call, const transfer::Backup& backup) : call_(call), backup_(backup) {}

  Result<api::Answer> run() {
    auto surveyed = state_paths(effects_, call_.args.flag("dry_run") ? Use::read : Use::write);
    if (surveyed) {
      TRY(record_look());
      surveyed = survey();
    }
    if (surveyed && !changed_.empty() && !call_.args.flag("force")) {
      surveyed = changed_since(changed_, "this machine");
    }
    std::vector<std::string> paths;
    paths.reserve(gone_.size() + due_.size());
    for (const auto& directory : gone_) paths.push_back(directory.path);
    for (const auto& file : due_) paths.push_back(file.saved.path);
    auto stated = intent(paths);
    // Even that a file has changed is told only after the verdict on it.
    if (!surveyed)
      stated.details = "It changes nothing, and tells the caller: " + surveyed.error().cause;
    std::ignore = TRY(call_.admit(stated));
    TRY(surveyed);
    api::Answer answer;
    if (!call_.args.flag("dry_run")) {
      TRY(in_turn_.take());
      auto outcome = make_directories();
      for (auto file = due_.begin(); file != due_.end() && outcome; ++file)
        outcome = restore(*file);
      if (in_turn_.settle(answer)) answer.notes.push_back(how_to_undo(call_));
      TRY(outcome);
    }
    tell_undone(call_, paths, {}, answer);
    return answer;
  }

 private:
  using Use = gate::UseLocalPath::Use;

  Result<> state_paths(StatedEffects& effects, Use use) const {
    for (const auto& saved : backup_.files)
      TRY(effects.add_if_distinct(gate::UseLocalPath{saved.path, use}));
    for (const auto& directory : backup_.removed)
      TRY(effects.add_if_distinct(gate::UseLocalPath{directory.path, use}));
    return {};
  }

  Result<> record_look() {
    StatedEffects looks{call_};
    TRY(state_paths(looks, Use::read));
    return call_.preview({.effects = looks.all()}).map([](const auto&) {});
  }

  Result<> survey() {
    for (const auto& directory : backup_.removed) {
      if (!TRY(local_.info(directory.path)).exists()) gone_.push_back(directory);
    }
    std::ranges::sort(gone_, {}, &transfer::RemovedDirectory::path);
    return local_.read_each(backup_.files, [this](std::size_t index, const Result<os::Fd>& opened) {
      return survey_file(backup_.files[index], opened);
    });
  }

  Result<> survey_file(const transfer::SavedFile& saved, const Result<os::Fd>& opened) {
    Restoration file{.saved = saved,
                     .now = opened ? os::info_of(opened->get()) : TRY(local_.info(saved.path))};
    TRY(require_restorable(file));
    if (file.now.exists() && file.now.size <= transfer::kLargestBackedUpFile) {
      if (!opened) return fail(opened.error());
      file.now_sha256 = TRY(transfer::digest_of(opened->get(), file.now.size));
    }
    if (TRY(is_restored(file, backup_))) return {};
    if (!is_as_it_was_left(file)) changed_.push_back(saved.path);
    in_turn_.will_replace(saved.path, file.now, saved.before);
    due_.push_back(std::move(file));
    return {};
  }

  gate::Intent intent(const std::vector<std::string>& paths) const {
    gate::Intent intent{.effects = effects_.all(),
                        .details = listed("restores on this machine", paths) +
                                   listed("drops later changes to", changed_)};
    for (const auto& file : due_) intent.fingerprint += fmt::format("{}\n", file.now.stamp);
    if (call_.args.flag("dry_run")) return intent;
    in_turn_.describe(intent, nullptr);
    claim_undo(call_, intent);
    return intent;
  }

  // Before any file is in them, since their modes may be what keeps those private.
  Result<> make_directories() {
    for (const auto& [path, before] : gone_) {
      TRY(local_.make_parents(path + '/'));
      TRY(local_.change({{.path = path, .attributes = {.mode = before.mode}}}).front());
    }
    return {};
  }

  Result<> restore(const Restoration& file) {
    const auto& saved = file.saved;
    if (!file.now.exists()) TRY(local_.make_parents(saved.path));
    const auto part = part_path(saved.path, random_token(8));
    const auto fd = TRY(local_.open_one(part, transfer::LocalFiles::Open::create));
    auto attributes = transfer::attributes_replacing(file.now, {});
    attributes.mode = saved.before.mode;
    attributes.modified = saved.before.modified;
    auto placed = [&]() -> Result<> {
      TRY(transfer::write_at(fd.get(), 0, TRY(backup_.old_bytes(saved)), saved.path));
      TRY(transfer::confirm_written(fd.get(), saved.path));
      return local_.replace(saved.path, part, attributes, file.now);
    }();
    if (!placed) local_.remove(part);
    return placed;
  }

  gate::Call& call_;
  const transfer::Backup& backup_;
  StatedEffects effects_{call_};
  FrontFiles local_{call_.front};
  LocalBackup in_turn_{call_, local_};
  std::vector<transfer::RemovedDirectory> gone_;  // Parents first.
  std::vector<Restoration> due_;
  std::vector<std::string> changed_;
};

}  // namespace

Result<api::Answer> undo_locally(gate::Call& call, const transfer::Backup& backup) {
  return LocalUndoing{call, backup}.run();
}

}  // namespace sshgate::ops::files
