#include <algorithm>
#include <atomic>
#include <thread>

#include <fmt/format.h>

#include "base/utf8.hpp"
#include "ops/files/seals.hpp"
#include "ops/files/undo.hpp"
#include "ops/files/upload_backup.hpp"
#include "ops/files/verbs.hpp"
#include "ops/files/windows_files.hpp"
#include "ops/fleet/fan_out.hpp"
#include "transfer/hard_links.hpp"
#include "transfer/pace.hpp"

namespace sshgate::ops::files {
namespace {

constexpr std::size_t kStripesForAFleet = 16;  // Shared out among the hosts at work.
constexpr std::string_view kLeavesAdded = "it adds too many files for `undo` to remove them";

// The local file or tree, walked once for all hosts.
struct Source {
  std::string named;
  gate::UseLocalPath use;
  Result<std::vector<TreeEntry>> entries;
};

Result<Source> find_source(gate::Call& call) {
  Source source{.named = call.args.text("local")};
  source.use.path = TRY(call.front.resolve_path(source.named));
  FrontFiles local{call.front};
  const auto kind = local.info(source.use.path).value_or(FileInfo{}).kind;
  source.use.recursive = kind == FileKind::directory;
  if (call.judge(source.use).verdict == policy::Verdict::deny) return source;
  source.entries = local.walk(source.use.path,
                              {.excludes = call.args.texts("exclude"), .follow_file_links = true});
  if (source.entries && kind != FileKind::file && kind != FileKind::directory) {
    source.entries =
        fail(ErrorCode::not_found,
             fmt::format("the local {} is {}", printable(source.use.path),
                         kind == FileKind::missing ? "not there" : "not a regular file"),
             "name a file or a directory on this machine, then the path on the host");
  }
  return source;
}

// One host's upload.
class Delivery {
 public:
  explicit Delivery(std::unique_ptr<Site> site) : site_(std::move(site)) {}

  [[nodiscard]] Site& site() { return *site_; }
  [[nodiscard]] const Result<>& prepared() const { return prepared_; }

  // `entries` is the source's, or a copy of them.
  void prepare(const Source& source, Result<std::vector<TreeEntry>> entries) {
    try {
      prepared_ = plan(source, std::move(entries));
    } catch (const std::exception& thrown) {
      prepared_ = fail(ErrorCode::failed, thrown.what(), "try again with a lower --parallel");
    }
  }

  // Only an isolated daemon can hold a caller to it: any other's caller has the daemon's own
  // rights.
  [[nodiscard]] bool needs_seals() const {
    return site_->call().services.isolated && prepared_ && site_->needs_approval();
  }

  void seal(Seals& seals) {
    if (!prepared_ || shipment_.is_dry_run()) return;
    prepared_ =
        seals.take(shipment_).map([this](std::string bound) { sealed_ = std::move(bound); });
  }

  void describe(gate::Intent& intent) const {
    if (!prepared_) return;
    intent.fingerprint += sealed_;
    shipment_.describe(intent);
    intent.details += listed("cannot be undone, being a link, too large to back up or not readable",
                             backup_->left_out());
    if (backup_->leaves_added()) intent.details += std::string{kLeavesAdded} + '\n';
  }

  Result<api::Answer> carry_out(const Seals& seals, bool alone) {
    if (shipment_.is_dry_run()) return with_warning(shipment_.dry_run_answer());
    auto saved = site_->new_backup();
    TRY(backup_->take(saved));
    auto copied = transfer::make_parents(site_->session(), target_).map([&] {
      auto hooks = backup_->hooks();
      hooks.verify = [&seals, &plan = shipment_.plan](std::size_t file, std::uint64_t offset,
                                                      std::string_view bytes, bool is_whole) {
        return seals.verify(plan.source_of(plan.files[file]), offset, bytes, is_whole);
      };
      return shipment_.carry_out(std::move(hooks), alone);
    });
    site_->remote().replacer().close();
    backup_->amend(saved, target_);
    auto answer = TRY(std::move(copied));
    if (!shipment_.plan.files.empty())
      site_->remote().access().pool.renew_spares(site_->target().route);
    if (!saved.empty()) {
      answer.fields["undo"] = site_->call().job->id();
      answer.text += how_to_undo(site_->call()) + '\n';
    }
    return with_warning(std::move(answer));
  }

 private:
  Result<> plan(const Source& source, Result<std::vector<TreeEntry>> entries) {
    TRY(state_local_root(*site_, source.use));
    auto ours = TRY(std::move(entries));
    TRY(find_target(source, ours.front().info.kind));
    shipment_.named_root = target_.named;
    shipment_.plan = {.source_root = source.use.path, .target_root = target_.path};
    auto theirs = TRY(walk_target(ours));
    TRY(check_letter_case(*site_->target().host, ours, theirs));
    TRY(shipment_.make_plan(std::move(ours), std::move(theirs)));
    count_links_of_lone_file();
    backup_.emplace(shipment_);
    return {};
  }

  // Those of a tree came with its listing.
  void count_links_of_lone_file() {
    if (target_.info.kind != FileKind::file || shipment_.plan.files.empty()) return;
    auto& file = shipment_.plan.files.front();
    file.target.links = transfer::count_links(site_->remote(), target_.path, file.target.size);
    if (file.source.size > transfer::kPieceBytes) site_->remote().replacer().close();
  }

  Result<> find_target(const Source& source, FileKind kind) {
    const auto use = shipment_.remote_use();
    const auto named = in_sftp_form(site_->call().args.text("remote"), *site_->target().host);
    const auto name = base_name(source.named) == "." || base_name(source.named) == ".."
                          ? base_name(source.use.path)
                          : base_name(source.named);
    const bool inside = transfer::goes_inside(source.named, kind, named, FileKind::missing);
    target_ = TRY(site_->find(inside ? join_path(named, name) : named, use));
    if (!inside && transfer::goes_inside(source.named, kind, named, target_.info.kind)) {
      target_ = TRY(site_->find(join_path(named, name), use));
    }
    return site_->state(target_, use, kind == FileKind::directory);
  }

  Result<std::vector<TreeEntry>> walk_target(const std::vector<TreeEntry>& ours) {
    if (ours.front().info.kind != FileKind::directory)
      return std::vector<TreeEntry>{{.info = target_.info}};
    const auto& args = site_->call().args;
    transfer::WalkOptions options{.excludes = args.texts("exclude"),
                                  .only_expected = !args.flag("delete")};
    for (const auto& entry : ours) {
      if (entry.info.kind == FileKind::directory) options.expected.push_back(entry.path);
    }
    return transfer::walk(site_->session(), target_, options);
  }

  [[nodiscard]] api::Answer with_warning(api::Answer answer) const {
    site_->tell_casualties(answer);
    if (backup_->leaves_added()) answer.notes.emplace_back(kLeavesAdded);
    const auto& lost = backup_->left_out();
    if (lost.empty()) return answer;
    answer.fields["no_backup"] = first_of(lost);
    answer.notes.push_back(
        fmt::format("`undo` cannot restore {}: a link, too large to back up, or not readable",
                    one_and_more(lost)));
    return answer;
  }

  std::unique_ptr<Site> site_;
  Shipment shipment_{*site_, transfer::Direction::up};
  Place target_;
  std::optional<UploadBackup> backup_;
  Result<> prepared_;
  std::string sealed_;
};

Result<api::Answer> upload_to_one(gate::Call& call, gate::Target target, Source source) {
  Delivery delivery{TRY(Site::on(call, std::move(target)))};
  delivery.prepare(source, std::move(source.entries));
  Seals seals;
  if (delivery.needs_seals()) delivery.seal(seals);
  gate::Intent intent;
  delivery.describe(intent);
  if (!call.args.flag("dry_run")) allow_undo(intent);
  TRY(delivery.site().admit(delivery.prepared(), std::move(intent)));
  return delivery.carry_out(seals, true);
}

using Deliveries = std::vector<std::unique_ptr<Delivery>>;  // Null where a host cannot be used.

Deliveries prepare_all(gate::Call& call, fleet::Fleet& fleet, const Source& source) {
  const auto at_once = std::min({fleet.parallel, fleet.batch, fleet.members.size()});
  Deliveries deliveries;
  for (auto& member : fleet.members) {
    auto site = member.target.and_then([&](const auto& target) { return Site::on(call, target); });
    if (site) (*site)->options.most_stripes = std::max<std::size_t>(kStripesForAFleet / at_once, 1);
    if (!site) member.target = fail(site.error());
    deliveries.push_back(site ? std::make_unique<Delivery>(*std::move(site)) : nullptr);
  }
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> threads;
  while (threads.size() < std::min(fleet.parallel, deliveries.size())) {
    threads.emplace_back([&] {
      for (auto index = next++; index < deliveries.size(); index = next++) {
        if (deliveries[index]) deliveries[index]->prepare(source, source.entries);
      }
    });
  }
  threads.clear();
  return deliveries;
}

Result<api::Answer> upload_to_many(gate::Call& call, fleet::Fleet& fleet, const Source& source) {
  std::optional<Permit> permit;  // Outlives the sites.
  const auto deliveries = prepare_all(call, fleet, source);
  Seals seals;
  const bool is_sealed =
      std::ranges::any_of(deliveries, [](const auto& one) { return one && one->needs_seals(); });
  gate::Intent intent{.hosts_stand_alone = true};
  for (std::size_t index = 0; index < deliveries.size(); ++index) {
    if (!deliveries[index]) continue;
    auto& delivery = *deliveries[index];
    if (is_sealed) delivery.seal(seals);
    const auto& prepared = delivery.prepared();
    if (!prepared && delivery.site().may_tell(prepared.error())) {
      fleet.members[index].target = fail(prepared.error());
      continue;
    }
    delivery.site().add_effects_to(intent);
    delivery.describe(intent);
  }
  TRY(fleet::require_a_target(fleet));
  if (!call.args.flag("dry_run")) allow_undo(intent);
  permit = TRY(call.admit(intent));
  return fleet::fan_out(call, *permit, fleet,
                        [&](std::size_t index, json::object& record) -> Result<api::Answer> {
                          auto& delivery = *deliveries[index];
                          TRY(delivery.prepared());
                          TRY(delivery.site().proceed(*permit));
                          auto answer = TRY(delivery.carry_out(seals, false));
                          for (const auto* key : {"files", "bytes"})
                            record[key] = answer.fields.at(key);
                          return answer;
                        });
}

}  // namespace

Result<api::Answer> upload(gate::Call& call) {
  TRY(check_transfer_arguments(call.args));
  auto fleet = TRY(fleet::resolve(call));
  TRY(fleet::require_a_target(fleet));
  auto source = TRY(find_source(call));
  if (!fleet.single) return upload_to_many(call, fleet, source);
  return upload_to_one(call, *fleet.members.front().target, std::move(source));
}

}  // namespace sshgate::ops::files
