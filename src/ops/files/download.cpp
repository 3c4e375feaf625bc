#include "ops/files/local_backup.hpp"
#include "ops/files/shipment.hpp"
#include "ops/files/undo.hpp"
#include "ops/files/verbs.hpp"
#include "ops/files/windows_files.hpp"

namespace sshgate::ops::files {
namespace {

// Where the source goes, and its effect stated.
Result<std::string> find_local_target(Shipment& shipment, const Place& source) {
  using Use = gate::UseLocalPath::Use;
  auto& call = shipment.site.call();
  const auto named = call.args.text("local");
  auto root = TRY(call.front.resolve_path(named));
  const auto kind = shipment.local.info(root).value_or(FileInfo{}).kind;
  const auto remote = in_sftp_form(call.args.text("remote"), *shipment.site.target().host);
  if (transfer::goes_inside(remote, source.info.kind, named, kind)) {
    root = TRY(call.front.resolve_path(join_path(root, base_name(source.named))));
  }
  TRY(state_local_root(shipment.site, {root, shipment.is_dry_run() ? Use::read : Use::write,
                                       source.info.kind == FileKind::directory}));
  return root;
}

Result<> prepare_download(Shipment& shipment) {
  auto& site = shipment.site;
  const auto& args = site.call().args;
  const auto source = TRY(site.find(args.text("remote"), shipment.remote_use(), true));
  const bool is_tree = source.info.kind == FileKind::directory;
  // Each file that is fetched is judged by its own name, so what might be below need not count.
  const auto use = shipment.remote_use();
  const auto all_below = site.call().judge(site.effect_on(source.path, use, true)).verdict;
  TRY(site.state(source, use, is_tree && all_below == site.verdict_on(source.path, use)));
  if (!is_tree) TRY(require_file(source));
  shipment.named_root = source.named;
  shipment.plan.source_root = source.path;
  shipment.plan.target_root = TRY(find_local_target(shipment, source));

  const auto excludes = args.texts("exclude");
  auto theirs = TRY(transfer::walk(site.session(), source, {.excludes = excludes}));
  auto ours = TRY(
      shipment.local.walk(shipment.plan.target_root, {.excludes = excludes, .descend = is_tree}));
  return shipment.make_plan(std::move(theirs), std::move(ours));
}

}  // namespace

Result<api::Answer> download(gate::Call& call) {
  TRY(check_transfer_arguments(call.args));
  const auto site = TRY(Site::on(call));
  Shipment shipment{*site, transfer::Direction::down};
  const auto prepared = prepare_download(shipment);
  gate::Intent intent;
  LocalBackup backup{call, shipment.local};
  if (prepared) shipment.describe(intent);
  if (prepared && !shipment.is_dry_run()) {
    const auto& plan = shipment.plan;
    for (const auto* items : {&plan.files, &plan.removals}) {
      for (const auto& item : *items) {
        if (item.target.exists())
          backup.will_replace(plan.target_of(item), item.target, item.source);
      }
    }
    backup.describe(intent, site->target().host);
  }
  TRY(site->admit(prepared, std::move(intent)));
  if (shipment.is_dry_run()) return shipment.dry_run_answer();
  TRY(shipment.local.make_parents(shipment.plan.target_root));
  TRY(backup.take());
  auto answer = shipment.carry_out({}, true);
  if (backup.settle(answer)) answer.text += how_to_undo(call) + '\n';
  return answer;
}

}  // namespace sshgate::ops::files
