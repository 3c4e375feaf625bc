#include "ops/files/undo.hpp"

#include <fmt/format.h>

#include "base/id.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "crypto/sha256.hpp"
#include "edit/diff.hpp"
#include "ops/files/local_backup.hpp"
#include "ops/files/restore.hpp"
#include "ops/files/verbs.hpp"
#include "ops/reach/target.hpp"

namespace sshgate::ops::files {
namespace {

constexpr const char* kUndoKey = "undo";
constexpr std::size_t kPathsStatedSingly = 20;

// One host's share of an undo.
struct Undoing {
  transfer::Backup backup;
  std::unique_ptr<Site> site;
  Survey found;

  [[nodiscard]] std::vector<std::string> paths(bool existed) const {
    std::vector<std::string> paths;
    for (const auto& directory : found.removed) {
      if (existed) paths.push_back(directory.path);
    }
    for (const auto& file : found.files) {
      if (file.saved.before.exists() == existed) paths.push_back(file.saved.path);
    }
    return paths;
  }
};

Result<std::vector<transfer::Backup>> callers_backups(const gate::Call& call,
                                                      const std::string& directory) {
  const auto id = call.args.text("id");
  std::vector<transfer::Backup> backups;
  if (is_id(id, "r")) backups = TRY(transfer::backups_of(directory, id));
  std::erase_if(backups,
                [&](const auto& backup) { return backup.label.caller_uid != call.caller.uid; });
  std::ranges::sort(backups, {}, [](const auto& backup) { return backup.label.host; });
  return backups;
}

Result<std::unique_ptr<Site>> site_of(gate::Call& call, const transfer::BackupLabel& label) {
  const auto* host = TRY(call.settings->inventory.host(label.host));
  auto target = TRY(resolve_target(call, *host));
  if (ssh::destination_of(target.route) != label.destination) {
    return fail(ErrorCode::invalid,
                label.host + " is no longer the machine and account that it was",
                "ask the operator to point it back first");
  }
  call.args.set("sudo", label.elevated);
  auto site = Site::on(call, std::move(target));
  call.args.erase("sudo");
  return site;
}

Result<> prepare_undoing(Undoing& undoing) {
  auto& site = *undoing.site;
  const auto& args = site.call().args;
  const auto& files = undoing.backup.files;
  const auto use = args.flag("dry_run") ? PathUse::list : PathUse::write;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const auto effect = site.effect_on(files[i].path, use);
    TRY(i < kPathsStatedSingly ? site.state(effect) : site.effects().add_if_distinct(effect));
  }
  for (const auto& directory : undoing.backup.directories) {
    TRY(site.effects().add_if_distinct(site.effect_on(directory, use)));
  }
  const auto& removed = undoing.backup.removed;
  const auto& first = files.empty() ? removed.front().path : files.front().path;
  if (files.empty()) TRY(site.state(site.effect_on(first, use)));
  for (const auto& gone : removed)
    TRY(site.effects().add_if_distinct(site.effect_on(gone.path, use)));
  TRY(site.find(first, use));
  TRY(site.reserve(site.host() + ':' + first, Site::IfBusy::wait));
  undoing.found = TRY(survey(site, undoing.backup));
  for (const auto& file : undoing.found.files) {
    if (!file.saved.before.exists()) continue;
    site.will_replace(file.saved.path, file.now, file.now_bytes.has_value());
  }
  const auto& changed = undoing.found.changed;
  if (changed.empty() || args.flag("force")) return {};
  return changed_since(changed, site.host());
}

Result<> describe_undoing(const Undoing& undoing, gate::Intent& intent) {
  const auto& site = *undoing.site;
  intent.details += listed("restores on " + site.host(), undoing.paths(true)) +
                    listed("removes on " + site.host(), undoing.paths(false)) +
                    listed("drops later changes to", undoing.found.changed);
  std::vector<std::string> too_large;
  for (const auto& file : undoing.found.files) {
    intent.fingerprint +=
        fmt::format("{} {} {}\n", file.now_sha256, file.now.size, file.now.modified);
    if (file.now.exists() && !file.now_bytes) too_large.push_back(file.saved.path);
  }
  intent.details += listed("too large to back up in turn", too_large);
  if (undoing.found.files.size() != 1) return {};
  const auto& file = undoing.found.files.front();
  const auto now = file.now_bytes.value_or("");
  const auto old = TRY(undoing.backup.old_bytes(file.saved));
  if (!too_large.empty() ||
      site.verdict_on(file.saved.path, PathUse::read) == policy::Verdict::deny)
    return {};
  const auto& redaction = site.call().settings->redaction;
  intent.details += edit::unified_diff(file.saved.path, redaction.mask(now), redaction.mask(old))
                        .substr(0, kLongestAnswerText);
  return {};
}

Result<> carry_out_undoing(Undoing& undoing) {
  auto backup = undoing.site->new_backup();
  for (const auto& file : undoing.found.files) {
    if (file.now.exists() && !file.now_bytes) continue;
    const auto restored = TRY(undoing.backup.old_bytes(file.saved));
    TRY(backup.add({file.saved.path, file.now, file.saved.before, crypto::sha256_hex(restored)},
                   file.now_bytes.value_or("")));
  }
  TRY(backup.commit());
  return restore(*undoing.site, undoing.backup, undoing.found);
}

}  // namespace

void allow_undo(gate::Intent& intent) {
  intent.sequels.push_back({kUndoKey, "may undo this, unless it has changed by then"});
}

void claim_undo(const gate::Call& call, gate::Intent& intent) {
  if (!call.args.flag("force") && !call.args.flag("in_place") && !call.args.flag("dry_run")) {
    intent.sequel_to = {call.args.text("id"), kUndoKey};
  }
}

std::string how_to_undo(const gate::Call& call) {
  return "to take it back: sshgate undo " + call.job->id();
}

Failure changed_since(const std::vector<std::string>& paths, const std::string& where) {
  return fail(
      ErrorCode::failed,
      fmt::format("{} has changed since on {}; nothing was restored", one_and_more(paths), where),
      "undo the later change first, or add --force to drop it");
}

void tell_undone(gate::Call& call, const std::vector<std::string>& restored,
                 const std::vector<std::string>& removed, api::Answer& answer) {
  const bool dry_run = call.args.flag("dry_run");
  answer.fields[dry_run ? "would_restore" : "restored"] = first_of(restored);
  answer.fields[dry_run ? "would_remove" : "removed"] = first_of(removed);
  answer.text = listed(dry_run ? "would restore" : "restored", restored) +
                listed(dry_run ? "would remove" : "removed", removed);
  if (answer.text.empty()) answer.text = "nothing to restore: the old content is already there\n";
  call.job->add_to_record("undoes", json::value(call.args.text("id")));
}

Result<api::Answer> undo(gate::Call& call) {
  if (const auto local = TRY(callers_backups(call, local_backup_directory(call))); !local.empty()) {
    return undo_locally(call, local.front());
  }
  auto backups = TRY(callers_backups(call, backup_directory(call)));
  if (backups.empty()) {
    return fail(ErrorCode::invalid,
                fmt::format("{} has no backup, or it has expired", quote(call.args.text("id"))),
                "give the id that an answer offered for undo");
  }
  std::optional<Permit> permit;  // Outlives the sites.
  std::vector<Undoing> hosts;
  gate::Intent intent;
  for (auto& backup : backups) {
    auto site = TRY(site_of(call, backup.label));
    auto& undoing = hosts.emplace_back(Undoing{std::move(backup), std::move(site)});
    const auto prepared = prepare_undoing(undoing);
    if (!prepared) TRY(undoing.site->admit(prepared));
    TRY(describe_undoing(undoing, intent));
    undoing.site->add_effects_to(intent);
  }
  claim_undo(call, intent);
  permit = TRY(call.admit(intent));

  const bool dry_run = call.args.flag("dry_run");
  api::Answer answer;
  std::vector<std::string> restored;
  std::vector<std::string> removed;
  for (auto& undoing : hosts) {
    TRY(undoing.site->proceed(*permit));
    if (!dry_run) TRY(carry_out_undoing(undoing));
    undoing.site->tell_casualties(answer);
    const auto prefix = hosts.size() > 1 ? undoing.site->host() + ':' : "";
    for (const auto& path : undoing.paths(true)) restored.push_back(prefix + path);
    for (const auto& path : undoing.paths(false)) removed.push_back(prefix + path);
  }
  tell_undone(call, restored, removed, answer);
  if (!dry_run && !(restored.empty() && removed.empty())) answer.notes.push_back(how_to_undo(call));
  return answer;
}

}  // namespace sshgate::ops::files
