#include "ops/files/restore.hpp"

#include <map>
#include <ranges>

#include "base/os/file.hpp"
#include "base/utf8.hpp"
#include "crypto/sha256.hpp"
#include "transfer/hard_links.hpp"
#include "transfer/stripes.hpp"

namespace sshgate::ops::files {
namespace {

constexpr std::size_t kMostRestoredAtOnce = 64;

// The backup has resolved paths. A link in one of them now would lead somewhere never judged.
Result<> check_directories(Site& site, const transfer::Backup& backup, Survey& found) {
  std::map<std::string, bool> is_needed;
  for (const auto& file : backup.files) is_needed[os::parent_of(file.path)] |= file.before.exists();
  for (const auto& made : backup.directories) is_needed.try_emplace(os::parent_of(made), false);
  std::map<std::string_view, const transfer::RemovedDirectory*> removed;
  for (const auto& gone : backup.removed) {
    is_needed[gone.path] = true;
    removed[gone.path] = &gone;
  }
  for (const auto& [directory, needed] : is_needed) {
    auto place = TRY(site.remote().locate(directory));
    if (place.obstacle) return fail(*place.obstacle);
    if (place.path != directory) {
      return fail(ErrorCode::failed, printable(directory) + " now leads somewhere else",
                  "put the directory back first");
    }
    if (place.info.exists() || !needed) continue;
    if (removed.contains(directory)) found.removed.push_back(*removed[directory]);
    place.missing_parents.push_back(directory);
    found.missing_directories.push_back(std::move(place));
  }
  return {};
}

Result<> look_at_all(transfer::Session& session, std::vector<Restoration>& files) {
  Result<> looked;
  for (auto& file : files) {
    session.client().stat(file.saved.path, false, [&](const Result<FileInfo>& info) {
      file.now = info.value_or(FileInfo{});
      if (!info && info.error().code != ErrorCode::not_found) looked = fail(info.error());
    });
  }
  session.settle();
  return looked.map_error(transfer::nothing_changed);
}

Result<> load_contents(Site& site, std::vector<Restoration>& files) {
  std::vector<Restoration*> small;
  std::vector<bool> kept;
  transfer::BackupRoom room;
  for (auto& file : files) {
    if (file.now.kind != FileKind::file || file.now.size > transfer::kLargestBackedUpFile) continue;
    const bool fits = room.take(file.now.size);
    if (!fits && !file.saved.before.exists() && file.saved.after_sha256.empty()) continue;
    small.push_back(&file);
    kept.push_back(fits);
  }
  const auto wanted = [&](std::size_t i) {
    return transfer::Wanted{small[i]->saved.path, small[i]->now.size};
  };
  return transfer::load_all(site.remote(), small.size(), wanted,
                            [&](const auto& unit, auto loaded) {
                              for (std::size_t i = 0; i < loaded.size(); ++i) {
                                if (!loaded[i]) continue;
                                auto& file = *small[unit.files[i]];
                                file.now_sha256 = crypto::sha256_hex(loaded[i]->bytes);
                                if (kept[unit.files[i]])
                                  file.now_bytes = std::move(loaded[i]->bytes);
                              }
                            });
}

// Undoing would take it back. Zero is a mode that was not recorded.
bool had_chmod(const Restoration& file) {
  const auto& saved = file.saved;
  return saved.before.exists() && saved.after.mode != 0 && file.now.mode != saved.after.mode &&
         file.now.mode != saved.before.mode;
}

// Before any file is in them, since their modes may be what keeps those private.
Result<> make_directories(transfer::Session& session, const Survey& survey) {
  for (const auto& place : survey.missing_directories) TRY(transfer::make_parents(session, place));
  Result<> outcome;
  for (const auto& [path, before] : survey.removed) {
    // Only root can give one away.
    session.client().change(
        {.path = path, .attributes = {.owner = transfer::Owner{before.uid, before.gid}}},
        [](const Result<>&) {});
    session.client().change({.path = path, .attributes = {.mode = before.mode}},
                            [&outcome](Result<> changed) {
                              if (outcome) outcome = std::move(changed);
                            });
  }
  session.settle();
  return outcome;
}

}  // namespace

Result<> require_restorable(const Restoration& file) {
  auto checked = require_file({.path = file.saved.path, .info = file.now}, true);
  if (!checked) checked.error().next_step = "nothing was restored: move it away, and undo again";
  return checked;
}

bool is_as_it_was_left(const Restoration& file, bool has_modes) {
  const auto& after = file.saved.after;
  if (file.now.kind != after.kind || !after.exists()) return file.now.kind == after.kind;
  if (has_modes && had_chmod(file)) return false;
  if (!file.saved.after_sha256.empty()) return file.now_sha256 == file.saved.after_sha256;
  return file.now.looks_like(after);
}

Result<bool> is_restored(const Restoration& file, const transfer::Backup& backup) {
  const auto& before = file.saved.before;
  if (file.now.kind != before.kind || !before.exists()) return file.now.kind == before.kind;
  return file.now.mode == before.mode &&
         file.now_sha256 == crypto::sha256_hex(TRY(backup.old_bytes(file.saved)));
}

Result<Survey> survey(Site& site, const transfer::Backup& backup) {
  Survey found;
  TRY(check_directories(site, backup, found));
  std::vector<Restoration> files;
  files.reserve(backup.files.size());
  for (const auto& saved : backup.files) files.push_back({.saved = saved});
  TRY(look_at_all(site.session(), files));
  TRY(load_contents(site, files));
  for (auto& file : files) {
    if (TRY(is_restored(file, backup))) continue;
    TRY(require_restorable(file));
    if (!is_as_it_was_left(file, !site.target().route.windows))
      found.changed.push_back(file.saved.path);
    found.files.push_back(std::move(file));
  }
  std::vector<std::pair<std::string, FileInfo*>> replaced;
  for (auto& file : found.files) {
    if (file.now.exists() && file.saved.before.exists())
      replaced.emplace_back(file.saved.path, &file.now);
  }
  transfer::count_links(site.remote(), replaced);
  return found;
}

Result<> restore(Site& site, const transfer::Backup& backup, const Survey& survey) {
  auto& session = site.session();
  TRY(make_directories(session, survey));
  std::vector<std::string> contents;
  contents.reserve(survey.files.size());
  for (const auto& file : survey.files) contents.push_back(TRY(backup.old_bytes(file.saved)));

  Result<> outcome;
  const auto note = [&outcome](const auto& result) {
    if (!result && outcome) outcome = fail(result.error());
  };
  auto& client = session.client();
  std::vector<transfer::Succession> due;
  const auto replace_due = [&] {
    site.remote().replacer().replace(client, std::exchange(due, {}));
  };
  for (std::size_t i = 0; i < survey.files.size() && outcome; ++i) {
    const auto& [saved, now, now_bytes, now_sha256] = survey.files[i];
    if (saved.before.exists()) {
      transfer::store(
          client,
          {.path = saved.path,
           .old_info = now,
           .old_bytes = now_bytes,
           .bytes = contents[i],
           .mode = saved.before.mode,
           .modified = saved.before.modified,
           .owner = transfer::Owner{saved.before.uid, saved.before.gid},
           .may_overwrite = site.may_overwrite(),
           .wary = site.options.elevation.has_value(),
           .succeed = [&due](transfer::Succession next) { due.push_back(std::move(next)); }},
          note);
    } else {
      client.change({.kind = transfer::Change::Kind::remove_file, .path = saved.path}, note);
    }
    session.pump_until([&] { return client.output().empty(); });
    if (due.size() >= kMostRestoredAtOnce) replace_due();
  }
  session.settle();
  replace_due();
  session.settle();
  TRY(outcome);
  for (const auto& path : backup.directories | std::views::reverse) {
    client.change({.kind = transfer::Change::Kind::remove_directory, .path = path},
                  [](const Result<>&) {});
  }
  session.settle();
  return {};
}

}  // namespace sshgate::ops::files
