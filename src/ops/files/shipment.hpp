// What `upload` and `download` share: one planned transfer, as the gate and the caller see it.
#pragma once

#include <optional>
#include <string>

#include "ops/files/front_files.hpp"
#include "ops/files/site.hpp"
#include "transfer/copy.hpp"

namespace sshgate::ops::files {

class Shipment {
 public:
  Shipment(Site& site, transfer::Direction direction)
      : site(site), local(site.call().front), direction_(direction) {}

  // With the roots set: compares the trees, and states the effects of what is left to do.
  [[nodiscard]] Result<> make_plan(std::vector<TreeEntry> source, std::vector<TreeEntry> target);

  void describe(gate::Intent& intent) const;
  [[nodiscard]] api::Answer dry_run_answer() const;
  // `shows_progress`: it is the call's only shipment.
  [[nodiscard]] api::Answer carry_out(transfer::CopyHooks hooks, bool shows_progress);

  [[nodiscard]] bool is_dry_run() const { return site.call().args.flag("dry_run"); }
  [[nodiscard]] PathUse remote_use() const;

  Site& site;
  FrontFiles local;
  transfer::Plan plan;
  std::string named_root;  // The remote root before its links were resolved.

 private:
  [[nodiscard]] bool is_upload() const { return direction_ == transfer::Direction::up; }
  [[nodiscard]] transfer::Ends ends() { return {direction_, site.remote(), local, *journal_}; }
  [[nodiscard]] Result<> state_local_entries(const std::vector<transfer::Item>& items);
  [[nodiscard]] Result<> state_remote_entries(const std::vector<transfer::Item>& items);
  [[nodiscard]] std::vector<std::string> paths_of(const std::vector<transfer::Item>& items,
                                                  std::optional<bool> existing = {}) const;
  [[nodiscard]] api::Answer answer_with_plan() const;
  [[nodiscard]] std::string summary_of(const transfer::CopyReport& report) const;

  transfer::Direction direction_;
  std::optional<transfer::Journal> journal_;
};

[[nodiscard]] Result<> check_transfer_arguments(const api::Arguments& args);

// States a local root's effect. Looking at one that needs approval keeps the site quiet.
[[nodiscard]] Result<> state_local_root(Site& site, const gate::UseLocalPath& use);

}  // namespace sshgate::ops::files
