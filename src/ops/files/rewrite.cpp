#include "ops/files/rewrite.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "crypto/sha256.hpp"
#include "ops/files/restore.hpp"
#include "ops/files/undo.hpp"
#include "ops/files/verbs.hpp"
#include "ops/output/recording.hpp"
#include "transfer/hard_links.hpp"
#include "transfer/whole_file.hpp"

namespace sshgate::ops::files {
namespace {

constexpr std::size_t kLongestDiffForApprover = 1024 * 1024;

std::string shortened(std::string diff, std::size_t most) {
  if (diff.size() <= most) return diff;
  const auto kept = diff.rfind('\n', most) + 1;
  return fmt::format("{}[{} more of the diff is left out]\n", diff.substr(0, kept),
                     format_size(diff.size() - kept));
}

bool is_undoable(const Rewrite& it) { return it.old_bytes || !it.place.info.exists(); }

gate::Intent intent_for(const Rewrite& it) {
  const auto& old = it.place.info;
  gate::Intent intent{.fingerprint =
                          fmt::format("{} {} {}", crypto::sha256_hex(it.bytes), old.exists(),
                                      it.old_bytes ? crypto::sha256_hex(*it.old_bytes)
                                                   : fmt::format("{} {}", old.size, old.modified))};
  if (!old.exists()) intent.details += "The file is new.\n";
  if (!is_undoable(it)) {
    intent.details += fmt::format(
        "It cannot be undone: the old file ({}) is too large to back up, or may not be read.\n",
        format_size(old.size));
  }
  if (it.mode) intent.details += fmt::format("Its mode becomes {:04o}.\n", *it.mode);
  intent.details += shortened(it.diff, kLongestDiffForApprover);
  return intent;
}

api::Answer answer_for(const gate::Call& call, const Rewrite& it) {
  api::Answer answer{.fields = {{"path", it.place.path}, {"changed", it.changes}}};
  if (call.args.flag("dry_run")) answer.fields["dry_run"] = true;
  if (!it.changes) {
    answer.notes.emplace_back("the file already has that content");
  } else if (it.caller_sees_diff) {
    const auto most = call.settings->policy.options().max_output_bytes.value_or(kLongestAnswerText);
    answer.text = shortened(call.settings->redaction.mask(it.diff), most);
    answer.fields["diff"] = answer.text;
  }
  return answer;
}

Result<> replace_file(Site& site, const Rewrite& it, transfer::BackupWriter& backup,
                      api::Answer& answer) {
  auto& session = site.session();
  auto& job = *site.call().job;
  const auto sha256 = crypto::sha256_hex(it.bytes);
  if (is_undoable(it)) {
    TRY(backup.add({it.place.path,
                    it.place.info,
                    {.size = it.bytes.size(),
                     .mode = it.mode.value_or(it.place.info.mode),
                     .kind = FileKind::file},
                    sha256},
                   it.old_bytes ? *it.old_bytes : std::string_view{}));
    TRY(backup.commit());
  }
  const auto stored = transfer::make_parents(session, it.place).and_then([&] {
    return session.wait<transfer::Stored>([&](auto done) {
      transfer::store(session.client(),
                      {.path = it.place.path,
                       .old_info = it.place.info,
                       .old_bytes = it.old_bytes,
                       .bytes = it.bytes,
                       .mode = it.mode,
                       .may_overwrite = site.may_overwrite(),
                       .wary = site.options.elevation.has_value(),
                       .succeed =
                           [&](const transfer::Succession& due) {
                             site.remote().replacer().replace(session.client(), {due});
                           }},
                      done);
    });
  });
  if (!stored && stored.error().code != ErrorCode::outcome_unknown) backup.discard();
  if (TRY(stored) == transfer::Stored::in_place) {
    answer.notes.emplace_back("written in place, since no new file could take the old one's place");
  }
  backup.amend({.directories = it.place.missing_parents});
  job.add_to_record("sha256", json::value(sha256));
  if (it.old_bytes) job.add_to_record("old_sha256", json::value(crypto::sha256_hex(*it.old_bytes)));
  return {};
}

// Why the check did not pass; empty if it did.
std::string run_check(Site& site, api::Answer& answer) {
  auto& call = site.call();
  remote::Command command{.text = call.args.text("check"),
                          .elevation = site.options.elevation,
                          .powershell = gate::facts_of(*site.target().host).powershell,
                          .idle_ttl = site.options.idle_ttl};
  if (site.options.deadline != kNoDeadline) {
    command.timeout = std::chrono::duration_cast<Duration>(site.options.deadline - Clock::now());
  }
  const Recording recording{call, {.host = site.host(), .may_stream = false}};
  const auto outcome = remote::run(site.remote().access(), command, recording.sink());
  const auto diff = std::move(answer.text);
  recording.finish(answer);
  answer.error_text = answer.text + answer.error_text;
  answer.text = diff;
  answer.altered = false;
  if (!outcome) return "could not start: " + outcome.error().cause;
  if (outcome->end != remote::Outcome::End::exited) return "did not run to its end";
  answer.fields["exit_code"] = outcome->exit_code;
  return outcome->succeeded() ? "" : fmt::format("exited with {}", outcome->exit_code);
}

Result<> put_back(Site& site) {
  static const Stop kNever;  // A cancelled check, too, must not leave an unchecked file behind.
  auto access = site.remote().access();
  site.remote().start_over({access.pool, access.permit, access.route, kNever, access.plain_exec});
  const auto backups =
      TRY(transfer::backups_of(backup_directory(site.call()), site.call().job->id()));
  if (backups.empty()) return fail(ErrorCode::failed, "its backup has gone", {});
  const auto found = TRY(survey(site, backups.front()));
  if (!found.changed.empty()) return fail(changed_meanwhile(found.changed.front()));
  return restore(site, backups.front(), found);
}

void answer_failed_check(Site& site, const std::string& why, transfer::BackupWriter& backup,
                         api::Answer& answer) {
  const auto restored = put_back(site);
  answer.fields["restored"] = restored.has_value();
  answer.fields["changed"] = !restored;
  answer.status = api::Status::failed;
  if (restored) {
    backup.discard();
    answer.reason = fmt::format("the check {}, so the file was restored", why);
    answer.next = "mend the change by what the check printed, and try again";
  } else {
    answer.reason = fmt::format("the check {}, and the file could NOT be restored: {}", why,
                                restored.error().cause);
    answer.next = fmt::format("run `sshgate undo {}`", site.call().job->id());
  }
}

}  // namespace

Result<std::string> load_for_rewrite(Site& site, Place& place) {
  TRY(site.look(place, PathUse::read));
  auto& session = site.session();
  if (place.info.size > transfer::kLargestBackedUpFile) {
    return fail(ErrorCode::invalid,
                fmt::format("{} is larger than {}", printable(place.path),
                            format_size(transfer::kLargestBackedUpFile)),
                "use `download` and `upload` for it");
  }
  Result<transfer::Loaded> read;
  const auto links = transfer::count_links(site.remote(), place.path, place.info.size, [&] {
    read = session.wait<transfer::Loaded>([&](auto done) {
      transfer::load(session.client(), place.path, place.info.size, transfer::kLargestBackedUpFile,
                     done);
    });
  });
  auto loaded = TRY(std::move(read).map_error(transfer::nothing_changed));
  place.info = loaded.info;
  place.info.links = links;
  return std::move(loaded.bytes);
}

Result<> state_check(Site& site) {
  const auto& args = site.call().args;
  if (!args.has("check") || args.flag("dry_run")) return {};
  if (trim(args.text("check")).empty()) {
    return fail(ErrorCode::invalid, "--check is empty", "give a command, or leave it out");
  }
  return site.state(gate::RunCommand{
      &site.target(), {.text = args.text("check"), .elevated_to = site.elevated_to()}});
}

Result<api::Answer> rewrite(Site& site, const Result<Rewrite>& prepared) {
  auto& call = site.call();
  auto intent = prepared ? intent_for(*prepared) : gate::Intent{};
  intent.uses_input = static_cast<bool>(call.input);
  if (prepared && prepared->changes) {
    site.will_replace(prepared->place.path, prepared->place.info, prepared->old_bytes.has_value());
  }
  if (!call.args.flag("dry_run")) allow_undo(intent);
  TRY(site.admit(prepared, std::move(intent)));
  auto answer = answer_for(call, *prepared);
  if (call.args.flag("dry_run")) {
    site.tell_casualties(answer);
    return answer;
  }

  auto backup = site.new_backup();
  if (prepared->changes) TRY(replace_file(site, *prepared, backup, answer));
  site.remote().replacer().close();
  site.tell_casualties(answer);
  const auto why_not = call.args.has("check") ? run_check(site, answer) : "";
  if (!call.args.has("check") && prepared->changes) {
    site.remote().access().pool.renew_spares(site.target().route);
  }
  if (!why_not.empty() && prepared->changes) {
    answer_failed_check(site, why_not, backup, answer);
  } else if (!why_not.empty()) {
    answer.status = api::Status::failed;
    answer.reason = fmt::format("the check {}; the file was not touched", why_not);
    answer.next = "look at what the check printed";
  } else if (!backup.empty()) {
    answer.fields["undo"] = call.job->id();
    if (call.caller.origin.streams) answer.notes.push_back(how_to_undo(call));
  } else if (prepared->changes) {
    answer.notes.emplace_back(
        "it cannot be undone: the old file was too large, or may not be read");
  }
  return answer;
}

}  // namespace sshgate::ops::files
