// Works out what a draft changes, and saves it.

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "edit/diff.hpp"
#include "ops/drafts/verbs.hpp"
#include "ops/hosts/changes.hpp"
#include "ops/secrets/entry.hpp"
#include "ops/secrets/host_secrets.hpp"

namespace sshgate::ops::drafts {
namespace {

constexpr std::size_t kLongestRecordedDiff = std::size_t{256} << 10U;

struct SavePlan {
  Texts texts;  // As they are to be written.
  Passwords passwords;
  std::vector<std::string> added;
  std::vector<std::string> changed;
  std::vector<std::string> removed;
  std::vector<std::string> summary;
  std::string diff;  // Empty where it might hold a password.
};

Result<> compare_hosts(const std::string& before, SavePlan& plan) {
  const auto old_entries = section_of(before, kInventoryFile, "hosts").value_or(json::object{});
  const auto new_entries = TRY(section_of(plan.texts.inventory, kInventoryFile, "hosts"));
  for (const auto& entry : new_entries) {
    const auto* old = old_entries.if_contains(entry.key());
    if (old == nullptr) plan.added.emplace_back(entry.key());
    if (old != nullptr && *old != entry.value()) plan.changed.emplace_back(entry.key());
  }
  for (const auto& entry : old_entries) {
    if (!new_entries.contains(entry.key())) plan.removed.emplace_back(entry.key());
  }
  if (!plan.added.empty()) plan.summary.push_back("adds " + join(plan.added, ", "));
  if (!plan.changed.empty()) plan.summary.push_back("changes " + join(plan.changed, ", "));
  if (!plan.removed.empty()) {
    plan.summary.push_back("removes " + join(plan.removed, ", ") + ", with any passwords");
  }
  return {};
}

// A renamed host would lose its rules, and the next of the old name would gain them.
Result<> refuse_orphaned_rules(const SavePlan& plan) {
  if (plan.removed.empty()) return {};
  const auto overrides = TRY(section_of(plan.texts.policy, kPolicyFile, "host_overrides"));
  for (const auto& name : plan.removed) {
    if (!overrides.contains("host:" + name)) continue;
    return fail(ErrorCode::invalid,
                fmt::format("{} is gone from inventory.yaml, but policy.yaml has its rules", name),
                fmt::format("rename or remove `host:{}` in the source of policy.yaml", name));
  }
  return {};
}

std::string policy_summary(const gate::Call& call) {
  const auto open = call.services.approvals.count_open();
  if (open == 0) return "edits policy.yaml";
  return fmt::format("edits policy.yaml, which voids the requests that wait ({})", open);
}

// A typed password takes the place of whatever the entry said, `env:VAR` too.
Result<std::string> without_keys_for(const std::string& inventory, const Passwords& typed) {
  if (typed.empty()) return inventory;
  auto editor = TRY(yaml::Editor::open(inventory, kInventoryFile));
  for (const auto& [which, value] : typed) {
    editor.remove({"hosts", which.first, std::string{field_for(which.second).key}});
  }
  return editor.text();
}

void add_passwords(SavePlan& plan, const Passwords& passwords, std::string_view manner) {
  for (const auto& [which, value] : passwords) {
    if (!plan.passwords.emplace(which, value).second) continue;
    plan.summary.push_back(fmt::format("{} {}{}", value ? "stores" : "removes",
                                       secrets::title_of(which.second, which.first), manner));
  }
}

Result<SavePlan> plan_save(const gate::Call& call, const Texts& saved) {
  SavePlan plan{.texts = texts_of(call)};
  const auto draft = TRY(settings_of(call, plan.texts));
  auto typed = TRY(typed_passwords(call, draft->inventory));
  const auto after = without_plaintext(plan.texts.inventory, draft->inventory);
  plan.texts.inventory =
      TRY(without_keys_for(after ? after->inventory : plan.texts.inventory, typed));
  auto before = without_plaintext(saved.inventory);

  if (before) {
    TRY(compare_hosts(before->inventory, plan));
    TRY(refuse_orphaned_rules(plan));
    std::erase_if(before->passwords, [&](const auto& password) {
      return draft->inventory.find(password.first.first) == nullptr;
    });
  } else {  // Nothing is known of which hosts it had, so no secret is dropped.
    plan.summary.emplace_back("replaces inventory.yaml");
  }
  if (before && after) {
    plan.diff = edit::unified_diff(kInventoryFile, before->inventory, plan.texts.inventory);
  }
  if (plan.summary.empty() && !plan.diff.empty()) plan.summary.emplace_back("edits inventory.yaml");
  if (plan.texts.policy != saved.policy) plan.summary.push_back(policy_summary(call));
  plan.diff += edit::unified_diff(kPolicyFile, saved.policy, plan.texts.policy);

  add_passwords(plan, typed, "");
  if (after) add_passwords(plan, after->passwords, " in the vault, not in the file");
  if (before) add_passwords(plan, before->passwords, " in the vault, not in the file");
  return plan;
}

Result<> check_revision(const gate::Call& call, const Texts& saved) {
  if (revision_of(call.services.home, saved) == call.args.text("revision")) return {};
  return fail(ErrorCode::failed,
              "the settings were changed elsewhere since they were opened; nothing was saved",
              "reload them");
}

Result<> check_vault(const gate::Call& call, const SavePlan& plan) {
  bool needed = !plan.passwords.empty();
  for (const auto* names : {&plan.added, &plan.removed}) {
    for (const auto& name : *names) {
      needed = needed || !TRY(hosts::secrets_tied_to(call, name)).empty();
    }
  }
  return needed ? call.services.vault.check_writable() : Result<>{};
}

// Before the files, so that no crash loses a password or gives a new host an old one's.
Result<> store_passwords(gate::Call& call, const Permit& permit, const SavePlan& plan) {
  for (const auto& name : plan.added) TRY(hosts::untie_secrets(call, permit, name));
  std::vector<vault::Secret> stored;
  for (const auto& [which, value] : plan.passwords) {
    if (value) stored.push_back({{which.second, which.first}, *value});
  }
  return call.services.vault.set(permit, stored);
}

Result<> drop_what_is_stale(gate::Call& call, const Permit& permit, const SavePlan& plan) {
  auto touched = plan.changed;
  for (const auto& [which, value] : plan.passwords) {
    if (!value) TRY(call.services.vault.remove(permit, which.second, which.first));
    touched.push_back(which.first);
  }
  for (const auto& name : plan.removed) {
    TRY(hosts::untie_secrets(call, permit, name));
    touched.push_back(name);
  }
  if (!call.settings) call.settings = TRY(call.services.settings.current());
  for (const auto& name : touched) hosts::retire_connections(call, name);
  return {};
}

}  // namespace

Result<api::Answer> review(gate::Call& call) {
  const SavePlan plan = TRY(plan_save(call, TRY(saved_texts(call.services.home))));
  return api::Answer{.fields = {{"summary", to_array(plan.summary)}, {"diff", plan.diff}}};
}

Result<api::Answer> save(gate::Call& call) {
  const Texts saved = TRY(saved_texts(call.services.home));
  TRY(check_revision(call, saved));
  const SavePlan plan = TRY(plan_save(call, saved));
  if (plan.summary.empty()) return api::Answer{};
  TRY(check_vault(call, plan));
  const auto permit = TRY(hosts::admit_change(call, join(plan.summary, "; ")));
  TRY(call.record("draft_diff", {{"diff", plan.diff.substr(0, kLongestRecordedDiff)},
                                 {"cut", plan.diff.size() > kLongestRecordedDiff}}));
  TRY(call.services.settings.edit_both(permit, [&](const Texts& now) -> Result<Texts> {
    TRY(check_revision(call, now));
    TRY(store_passwords(call, permit, plan));
    return plan.texts;
  }));
  TRY(drop_what_is_stale(call, permit, plan));
  return api::Answer{};
}

}  // namespace sshgate::ops::drafts
