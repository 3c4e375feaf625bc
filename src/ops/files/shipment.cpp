#include "ops/files/shipment.hpp"

#include <atomic>

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "crypto/sha256.hpp"
#include "gate/local_paths.hpp"

namespace sshgate::ops::files {
namespace {

using transfer::Item;
constexpr std::size_t kFailuresNamed = 10;

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::function<void(std::uint64_t, std::uint64_t)> progress_reporter(gate::Call& call,
                                                                    std::uint64_t planned) {
  struct Progress {
    std::atomic<std::uint64_t> done;
    std::atomic<std::uint64_t> total;
  };
  const auto progress = std::make_shared<Progress>();
  progress->total = planned;
  call.job->report_progress_with([progress](api::Answer& answer) {
    const auto done = progress->done.load();
    const auto total = progress->total.load();
    answer.fields["bytes"] = done;
    answer.fields["total_bytes"] = total;
    answer.reason += fmt::format(": {} of {} copied", format_size(done), format_size(total));
  });
  return [&call, progress](std::uint64_t done, std::uint64_t total) {
    progress->done = done;
    progress->total = total;
    call.front.progress(done, total,
                        fmt::format("{} of {}", format_size(done), format_size(total)));
  };
}

void add_failures(const transfer::CopyReport& report, api::Answer& answer) {
  const auto& failures = report.failures;
  const auto& first = failures.front();
  answer.status = api::status_of(transfer::nothing_changed(first).code);
  if (answer.status == api::Status::invalid && integer_at(answer.fields, "files") > 0) {
    answer.status = api::Status::failed;  // `invalid` would say that nothing was done.
  }
  if (report.in_doubt) answer.status = api::Status::unknown;
  answer.reason = first.cause;
  answer.next =
      transfer::is_interruption(first)
          ? "repeat the call to go on where it stopped; each file is wholly old or wholly new"
          : first.next_step;
  for (std::size_t i = 1; i < std::min(failures.size(), kFailuresNamed); ++i) {
    answer.notes.push_back(failures[i].cause);
  }
  if (failures.size() > kFailuresNamed) {
    answer.notes.push_back(fmt::format("and {} more failures", failures.size() - kFailuresNamed));
  }
}

}  // namespace

PathUse Shipment::remote_use() const {
  if (is_dry_run()) return PathUse::list;
  return is_upload() ? PathUse::write : PathUse::read;
}

Result<> Shipment::make_plan(std::vector<TreeEntry> source, std::vector<TreeEntry> target) {
  const auto& call = site.call();
  const auto at = [&](bool remote, const std::string& root) {
    return remote ? site.host() + ':' + root : root;
  };
  if (!is_dry_run()) TRY(site.reserve(at(is_upload(), plan.target_root), Site::IfBusy::refuse));
  const auto machine = ssh::destination_of(site.target().route) + site.elevated_to();
  // A journal believes what a front says of its files, so no user's may serve another.
  const auto journals =
      call.services.isolated ? fmt::format("transfers-{}", call.caller.uid) : "transfers";
  journal_.emplace(call.services.home.path(journals), at(is_upload(), plan.target_root),
                   machine + ':' + plan.source_root);
  TRY(transfer::compare_trees(plan, std::move(source), std::move(target),
                              call.args.flag("delete")));
  // Before they are compared: that a file is unchanged also tells what it holds.
  TRY(state_local_entries(plan.alike));
  TRY(transfer::settle_alike(ends(), plan, [this](const std::string& path) {
    return site.verdict_on(path, PathUse::read) == policy::Verdict::allow;
  }));
  for (const auto* items : {&plan.directories, &plan.files, &plan.removals}) {
    TRY(state_local_entries(*items));
    TRY(state_remote_entries(*items));
  }
  if (is_upload()) return {};
  TRY(state_remote_entries(plan.skipped));
  if (plan.removals.empty() || is_dry_run()) return {};
  // A backup is bounded and expires, so no mode lets local files go unasked.
  return site.state(gate::UseHost{
      .target = &site.target(),
      .description = fmt::format("deletes {} below {}",
                                 count_of(plan.removals.size(), "local path"), plan.target_root),
      .always_ask = true});
}

// The root's effect covers what is below it, but for names that count anywhere and for links.
Result<> Shipment::state_local_entries(const std::vector<Item>& items) {
  using Use = gate::UseLocalPath::Use;
  const auto use = is_upload() || is_dry_run() ? Use::read : Use::write;
  for (const auto& item : items) {
    if (is_upload() && !item.source.exists()) continue;
    if (item.resolved.empty() && !gate::is_private_key_name(item.path) &&
        (use == Use::read || !gate::is_obeyed_locally(item.path))) {
      continue;
    }
    TRY(site.effects().add_if_distinct(
        gate::UseLocalPath{is_upload() ? plan.source_of(item) : plan.target_of(item), use}));
  }
  return {};
}

Result<> Shipment::state_remote_entries(const std::vector<Item>& items) {
  const auto& root = is_upload() ? plan.target_root : plan.source_root;
  const std::size_t names = named_root == root ? 1 : 2;
  const auto file_use = remote_use();
  return site.effects().add_distinct(
      items.size() * names, [&](std::size_t index) -> std::optional<gate::Effect> {
        const auto& item = items[index / names];
        if (item.path.empty() || (!is_upload() && !item.source.exists())) return std::nullopt;
        const bool has_content = is_upload() || item.source.kind == FileKind::file;
        return site.effect_on(join_path(index % names == 0 ? root : named_root, item.path),
                              has_content ? file_use : PathUse::list);
      });
}

std::vector<std::string> Shipment::paths_of(const std::vector<Item>& items,
                                            std::optional<bool> existing) const {
  std::vector<std::string> paths;
  for (const auto& item : items) {
    if (existing.value_or(item.target.exists()) != item.target.exists()) continue;
    paths.push_back(item.path.empty() ? plan.target_root : item.path);
  }
  return paths;
}

void Shipment::describe(gate::Intent& intent) const {
  crypto::Sha256 bound;
  for (const auto* items : {&plan.files, &plan.removals}) {
    for (const auto& [path, source, target, resolved] : *items) {
      // A remote source may be a log that grows; a local one is bound as it is.
      bound.update(fmt::format("{}:{} {} {} {} {} {}\n", path.size(), path, source.stamp,
                               target.exists(), target.size, target.modified, target.stamp));
    }
  }
  intent.fingerprint += bound.hex();
  intent.details +=
      fmt::format("{} {} {}{}{}\n", count_of(plan.files.size(), "file"),
                  is_upload() ? "to" : "from", site.host(),
                  is_upload() ? ", " + format_size(plan.bytes()) : "",
                  plan.unchanged > 0 ? fmt::format("; {} unchanged", plan.unchanged) : "") +
      listed("overwrites", paths_of(plan.files, true)) +
      listed("deletes", paths_of(plan.removals)) + listed("creates", paths_of(plan.files, false));
}

api::Answer Shipment::answer_with_plan() const {
  const auto skipped = paths_of(plan.skipped);
  api::Answer answer{.fields = {{"local", is_upload() ? plan.source_root : plan.target_root},
                                {"remote", is_upload() ? plan.target_root : plan.source_root},
                                {"unchanged", plan.unchanged}},
                     .text = listed("skipped links and special files", skipped)};
  answer.fields["skipped"] = first_of(skipped);
  return answer;
}

api::Answer Shipment::dry_run_answer() const {
  auto answer = answer_with_plan();
  answer.fields["dry_run"] = true;
  answer.fields["files"] = plan.files.size();
  answer.fields["bytes"] = plan.bytes();
  for (const auto& [name, paths] : {std::pair{"create", paths_of(plan.files, false)},
                                    {"overwrite", paths_of(plan.files, true)},
                                    {"remove", paths_of(plan.removals)}}) {
    answer.fields[name] = first_of(paths);
    answer.text += listed(std::string{"would "} + name, paths);
  }
  answer.text +=
      fmt::format("would copy {} ({}); {} unchanged\n", count_of(plan.files.size(), "file"),
                  format_size(plan.bytes()), plan.unchanged);
  return answer;
}

std::string Shipment::summary_of(const transfer::CopyReport& report) const {
  if (!report.failures.empty() && report.copied == 0) return {};
  auto text = fmt::format(
      "{} {}{} ({}) to {}", is_upload() ? "uploaded" : "downloaded",
      report.copied < plan.files.size() ? fmt::format("only {} of ", report.copied) : "",
      count_of(plan.files.size(), "file"), format_size(report.bytes), printable(plan.target_root));
  for (const auto& [count, what] : {std::pair{report.overwritten, "overwritten"},
                                    {plan.unchanged, "unchanged"},
                                    {report.removed.size(), "removed"},
                                    {report.in_place, "written in place"}}) {
    if (count > 0) text += fmt::format("; {} {}", count, what);
  }
  if (report.resumed_bytes > 0) text += "; resumed after " + format_size(report.resumed_bytes);
  return text + '\n';
}

api::Answer Shipment::carry_out(transfer::CopyHooks hooks, bool shows_progress) {
  hooks.progress = [](std::uint64_t, std::uint64_t) {};
  if (shows_progress) hooks.progress = progress_reporter(site.call(), plan.bytes());
  const auto report = transfer::copy(ends(), plan, hooks);

  auto answer = answer_with_plan();
  answer.fields["files"] = report.copied;
  answer.fields["bytes"] = report.bytes;
  answer.fields["overwritten"] = report.overwritten;
  answer.fields["removed"] = report.removed.size();
  answer.fields["resumed_bytes"] = report.resumed_bytes;
  if (!report.removed.empty()) answer.fields["removed_paths"] = first_of(report.removed);
  answer.text += listed("removed", report.removed) + summary_of(report);
  if (!report.failures.empty()) add_failures(report, answer);
  for (const auto* key : {"files", "bytes", "overwritten", "removed"}) {
    if (shows_progress) site.call().job->add_to_record(key, answer.fields.at(key));
  }
  return answer;
}

// An empty path, as from a variable that was not set, would stand for a whole directory.
Result<> check_transfer_arguments(const api::Arguments& args) {
  for (const auto* name : {"local", "remote"}) {
    if (!args.text(name).empty()) continue;
    return fail(ErrorCode::invalid, fmt::format("the {} path is empty", name),
                "name a file or a directory");
  }
  return {};
}

Result<> state_local_root(Site& site, const gate::UseLocalPath& use) {
  if (site.call().judge(use).verdict != policy::Verdict::allow) site.keep_quiet();
  return site.state(use);
}

}  // namespace sshgate::ops::files
