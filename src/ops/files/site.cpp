#include "ops/files/site.hpp"

#include <algorithm>
#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <set>

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "ops/files/precedence.hpp"
#include "ops/files/windows_files.hpp"
#include "ops/reach/target.hpp"

namespace sshgate::ops::files {
namespace {

using policy::Verdict;

constexpr std::size_t kMostPathsListed = 200;
constexpr std::string_view kInPlaceWarning =
    "A file that cannot be replaced is overwritten in place, which is not atomic.\n";
constexpr Duration kReservationPoll{100};

struct Reservations : gate::Resident {
  explicit Reservations(gate::Services& /*services*/) {}

  std::mutex mutex;
  std::condition_variable released;
  std::set<std::string> names;
};

}  // namespace

Result<std::unique_ptr<Site>> Site::on(gate::Call& call, gate::Target target) {
  TRY(check_for_windows(call, *target.host));
  std::unique_ptr<Site> site{new Site{call, std::move(target)}};
  site->options.elevation = TRY(elevation_for(call, *site->target_.host));
  site->options.right_of_way = &right_of_way(call.services);
  site->options.idle_ttl = call.args.duration("cache_ttl");
  site->options.no_cache = call.args.has("cache") && !call.args.flag("cache");
  if (const auto timeout = call.args.duration("timeout")) {
    if (*timeout == Duration::zero()) {
      return fail(ErrorCode::invalid, "a timeout of zero leaves no time for anything",
                  "leave the timeout out to have no limit");
    }
    site->options.deadline = Clock::now() + *timeout;
  }
  return site;
}

Result<std::unique_ptr<Site>> Site::on(gate::Call& call) {
  return on(call, TRY(resolve_target(call)));
}

std::string Site::elevated_to() const {
  if (!options.elevation) return {};
  return options.elevation->user.empty() ? "root" : options.elevation->user;
}

gate::Effect Site::effect_on(const std::string& path, PathUse use, bool recursive) const {
  return gate::UseRemotePath{&target_, {path, use, recursive, elevated_to()}};
}

Verdict Site::verdict_on(const std::string& path, PathUse use) const {
  return call_.judge(effect_on(path, use)).verdict;
}

Verdict Site::verdict_on(const Place& place, PathUse use) const {
  return std::max(verdict_on(place.named, use), verdict_on(place.path, use));
}

Result<> Site::connect(const std::string& path, PathUse use) {
  gate::Effect look = gate::Probe{&target_};
  if (path.starts_with('/')) {
    const auto named = std::filesystem::path{path}.lexically_normal().string();
    if (verdict_on(named, use) == Verdict::deny) return state(effect_on(named, use));
    if (verdict_on(named, PathUse::list) != Verdict::deny) look = effect_on(named, PathUse::list);
  } else if (options.elevation) {
    return fail(ErrorCode::invalid, "with --sudo it is not clear whose home a relative path is in",
                "give the whole path, from /");
  }
  if (remote_) return {};
  looking_ = TRY(call_.preview({.effects = {look}})).permit;
  remote_.emplace(TRY(access_to(call_, *looking_, target_)), options);
  return {};
}

Result<Place> Site::find(std::string path, PathUse use, bool to_walk) {
  path = in_sftp_form(std::move(path), *target_.host);
  TRY(check_windows_path(path, *target_.host));
  TRY(connect(path, use));
  auto place = TRY(remote_->locate(path, to_walk));
  if (verdict_on(place, PathUse::list) != Verdict::allow) keep_quiet();
  return place;
}

Result<> Site::state(const Place& place, PathUse use, bool recursive) {
  if (place.named != place.path) TRY(state(effect_on(place.named, use, recursive)));
  TRY(state(effect_on(place.path, use, recursive)));
  return place.obstacle ? fail(*place.obstacle) : Result<>{};
}

Result<> Site::look(const Place& place, PathUse use) {
  const auto effect = effect_on(place.path, use);
  if (call_.judge(effect).verdict == Verdict::deny) return state(effect);
  if (!TRY(call_.preview({.effects = {effect}})).may_show ||
      verdict_on(place.named, use) != Verdict::allow) {
    keep_quiet();
  }
  return {};
}

void Site::will_replace(const std::string& path, const FileInfo& old, bool has_backup) {
  if (!target_.route.windows) casualties_.add(path, old, has_backup && may_overwrite());
}

void Site::tell_casualties(api::Answer& answer) {
  casualties_.tell(answer, remote_ && remote_->replacer().dropped_attributes());
}

bool Site::needs_approval() const {
  return std::ranges::any_of(effects_.all(), [this](const auto& effect) {
    return call_.judge(effect).verdict == Verdict::ask;
  });
}

bool Site::may_tell(const Error& error) const {
  if (effects_.all().empty()) return may_show_ || !remote_;
  return error.code != ErrorCode::denied && (may_show_ || transfer::is_interruption(error));
}

void Site::add_effects_to(gate::Intent& intent) const {
  intent.effects.insert(intent.effects.end(), effects_.all().begin(), effects_.all().end());
  intent.details += casualties_.for_approver();
  if (may_overwrite() && !contains(intent.details, kInPlaceWarning))
    intent.details += kInPlaceWarning;
}

Result<> Site::proceed(const Permit& permit) {
  return remote_->continue_under(TRY(access_to(call_, permit, target_)));
}

Result<> Site::admit(const Error* failure, gate::Intent intent) {
  if (failure != nullptr) {
    if (may_tell(*failure)) return fail(*failure);
    intent.details = "It changes nothing, and tells the caller: " + failure->cause;
  }
  add_effects_to(intent);
  admitted_ = TRY(call_.admit(intent));
  return failure != nullptr ? fail(*failure) : proceed(*admitted_);
}

Result<> Site::reserve(const std::string& name, IfBusy if_busy) {
  auto& all = call_.services.resident<Reservations>();
  std::unique_lock lock{all.mutex};
  while (!all.names.insert(name).second) {
    if (if_busy == IfBusy::refuse || Clock::now() >= options.deadline) {
      return fail(ErrorCode::failed, "another request is writing to " + printable(name),
                  "wait for it to end; `sshgate jobs` lists it");
    }
    if (call_.stop().requested()) return fail(transfer::cancellation());
    all.released.wait_for(lock, kReservationPoll);
  }
  lock.unlock();
  reservations_.emplace_back(nullptr, [&all, name](void*) {
    const std::lock_guard releasing{all.mutex};
    all.names.erase(name);
    all.released.notify_all();
  });
  return {};
}

transfer::BackupWriter Site::new_backup() const {
  return {backup_directory(call_),
          call_.job->id(),
          {host(), ssh::destination_of(target_.route), call_.caller.uid,
           options.elevation.has_value()}};
}

std::string backup_directory(const gate::Call& call) { return call.services.home.path("undo"); }

Result<> require_file(const Place& place, bool may_be_missing) {
  const auto kind = place.info.kind;
  if (kind == FileKind::file || (kind == FileKind::missing && may_be_missing)) return {};
  if (kind == FileKind::missing) {
    return fail(transfer::file_error(transfer::Refusal::missing, "find", place.path,
                                     "No such file or directory"));
  }
  return fail(ErrorCode::failed, fmt::format("{} is a {}", printable(place.path), name_of(kind)),
              "name a regular file; `sshgate ls` lists a directory");
}

std::string listed(std::string_view heading, const std::vector<std::string>& paths) {
  if (paths.empty()) return {};
  auto text = fmt::format("{} ({}):\n", heading, paths.size());
  for (std::size_t i = 0; i < std::min(paths.size(), kMostPathsListed); ++i) {
    text += fmt::format("  {}\n", printable(paths[i]));
  }
  if (paths.size() > kMostPathsListed) {
    text += fmt::format("  and {} more\n", paths.size() - kMostPathsListed);
  }
  return text;
}

std::string one_and_more(const std::vector<std::string>& paths) {
  return printable(paths.front()) +
         (paths.size() > 1 ? fmt::format(" (and {} more)", paths.size() - 1) : "");
}

json::array first_of(const std::vector<std::string>& paths) {
  return to_array({paths.begin(),
                   paths.begin() + std::min<std::ptrdiff_t>(std::ssize(paths), kMostPathsListed)});
}

}  // namespace sshgate::ops::files
