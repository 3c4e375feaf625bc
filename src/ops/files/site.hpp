// One host's part in a call on files: what was looked at, and what the gate must therefore judge.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gate/call.hpp"
#include "ops/files/casualties.hpp"
#include "ops/files/stated_effects.hpp"
#include "transfer/backups.hpp"
#include "transfer/remote_files.hpp"

namespace sshgate::ops::files {

using policy::PathUse;
using transfer::Place;

inline constexpr std::size_t kLongestAnswerText = 32 * 1024;

// A path is judged only once its links are resolved, and an approver is shown what would change.
// So every verb first prepares, under permits for looking, and then calls admit():
//
//   const auto prepared = prepare(site);  // find(), state(), look()
//   TRY(site.admit(prepared, intent));
//
// A denial while preparing is an error like any other, which admit() has the gate pronounce.
class Site {
 public:
  [[nodiscard]] static Result<std::unique_ptr<Site>> on(gate::Call& call, gate::Target target);
  [[nodiscard]] static Result<std::unique_ptr<Site>> on(gate::Call& call);  // The call's one host.

  // Contacts the host, unless the path is already denied for `use` as it is written.
  [[nodiscard]] Result<Place> find(std::string path, PathUse use, bool to_walk = false);

  // Adds the effect, for the path both as named and as resolved. Then fails with its obstacle.
  [[nodiscard]] Result<> state(const Place& place, PathUse use, bool recursive = false);
  [[nodiscard]] Result<> state(gate::Effect effect) { return effects_.add(std::move(effect)); }
  [[nodiscard]] StatedEffects& effects() { return effects_; }  // For a tree's many paths.

  // Records a look that must come before the verdict.
  [[nodiscard]] Result<> look(const Place& place, PathUse use);
  void keep_quiet() { may_show_ = false; }  // What was learned must wait for the verdict.

  [[nodiscard]] gate::Effect effect_on(const std::string& path, PathUse use,
                                       bool recursive = false) const;
  [[nodiscard]] policy::Verdict verdict_on(const std::string& path, PathUse use) const;
  [[nodiscard]] policy::Verdict verdict_on(const Place& place, PathUse use) const;

  // For the approver and the answer. `old` has had its links counted.
  void will_replace(const std::string& path, const FileInfo& old, bool has_backup);
  void tell_casualties(api::Answer& answer);

  [[nodiscard]] bool needs_approval() const;  // By the effects so far.

  // Whether a failure to prepare can be told at once, with no request.
  [[nodiscard]] bool may_tell(const Error& error) const;
  void add_effects_to(gate::Intent& intent) const;
  [[nodiscard]] Result<> proceed(const Permit& permit);  // Which must outlive the site.

  // Those three for a call on one host. Fails with the error of `prepared`, once it may be told.
  template <class T>
  [[nodiscard]] Result<> admit(const Result<T>& prepared, gate::Intent intent = {}) {
    return admit(prepared ? nullptr : &prepared.error(), std::move(intent));
  }

  // Keeps other calls from changing the path while this site lasts.
  enum class IfBusy { wait, refuse };
  [[nodiscard]] Result<> reserve(const std::string& name, IfBusy if_busy);

  [[nodiscard]] transfer::BackupWriter new_backup() const;  // After the verdict.

  [[nodiscard]] gate::Call& call() const { return call_; }
  [[nodiscard]] const gate::Target& target() const { return target_; }
  [[nodiscard]] const std::string& host() const { return target_.host->name; }
  [[nodiscard]] bool may_overwrite() const { return call_.args.flag("in_place"); }
  [[nodiscard]] std::string elevated_to() const;
  [[nodiscard]] transfer::RemoteFiles& remote() { return *remote_; }  // After find().
  [[nodiscard]] transfer::Session& session() { return remote_->session(); }

  transfer::RemoteOptions options;  // May be adjusted before find().

 private:
  Site(gate::Call& call, gate::Target target) : call_(call), target_(std::move(target)) {}

  [[nodiscard]] Result<> admit(const Error* failure, gate::Intent intent);
  [[nodiscard]] Result<> connect(const std::string& path, PathUse use);

  gate::Call& call_;
  gate::Target target_;
  StatedEffects effects_{call_};
  bool may_show_ = true;
  Casualties casualties_{Casualties::Where::host};
  std::optional<Permit> looking_;
  std::optional<Permit> admitted_;
  std::vector<std::shared_ptr<void>> reservations_;
  std::optional<transfer::RemoteFiles> remote_;
};

[[nodiscard]] std::string backup_directory(const gate::Call& call);

// Fails unless it is a regular file, or missing where that will do.
[[nodiscard]] Result<> require_file(const Place& place, bool may_be_missing = false);

// For an approver: a heading with the count, and the first so many of the paths.
[[nodiscard]] std::string listed(std::string_view heading, const std::vector<std::string>& paths);
// For a message: the first path, and how many more there are.
[[nodiscard]] std::string one_and_more(const std::vector<std::string>& paths);
// For an answer.
[[nodiscard]] json::array first_of(const std::vector<std::string>& paths);

}  // namespace sshgate::ops::files
