#include "ops/onboarding/import_plan.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "inventory/syntax.hpp"
#include "ops/secrets/host_secrets.hpp"

namespace sshgate::ops::onboarding {
namespace {

using inventory::Group;
using inventory::ImportedHost;
using policy::Verdict;

constexpr std::string_view kRulePrefix = "imported-";
constexpr std::array kCommandJoints = {"\\|", "[|]", "&&", "; "};  // As a pattern writes them.

json::object rule_for(std::string_view name, std::string_view pattern, Verdict action,
                      std::int64_t priority) {
  return {{"name", fmt::format("{}{}", kRulePrefix, name)},
          {"priority", priority},
          {"match", json::object{{"cmd_regex", pattern}}},
          {"action", policy::name_of(action)}};
}

// Asks the reader that will have to load it.
bool policy_accepts(const yaml::Path& path, const json::value& item) {
  auto editor = yaml::Editor::open("version: 1\n", "policy.yaml");
  return editor && editor->append(path, item) &&
         editor->text().and_then(
             [](const std::string& text) { return policy::Policy::parse(text, "policy.yaml"); });
}

bool is_same_server(const inventory::Host& here, const json::object& entry) {
  return here.addr == text_at(entry, "addr") && here.user == text_at(entry, "user") &&
         here.port.value_or(22) == integer_at(entry, "port").value_or(22) &&
         here.ssh_config_alias == text_at(entry, "ssh_config_alias");
}

}  // namespace

bool ImportPlan::has_foreign_rules(const std::string& name) const {
  const auto own = policy_["host_overrides"]["host:" + name];
  const auto rules = own["rules"].items().value_or(std::vector<yaml::Node>{});
  return own.exists() && (rules.empty() || std::ranges::any_of(rules, [](const yaml::Node& rule) {
                            return !rule["name"].text().value_or("").starts_with(kRulePrefix);
                          }));
}

// Whether a rule that is not a host's own might let through what its mode denies.
bool ImportPlan::has_shared_rules() const {
  const std::vector<yaml::Node> none;
  return !policy_["rules"].items().value_or(none).empty() ||
         std::ranges::any_of(
             policy_["host_overrides"].entries().value_or(none),
             [](const yaml::Node& entry) { return !entry.key().starts_with("host:"); });
}

// The name under which it is already here, or a free one, which is then taken.
std::string ImportPlan::place(std::string_view tool, const ImportedHost& host) {
  const std::string stem = inventory::name_from(host.name);
  for (int attempt = 1;; ++attempt) {
    std::string name = attempt == 1 ? stem : fmt::format("{}-{}", stem, attempt);
    if (const auto* here = inventory_.find(name)) {
      if (is_same_server(*here, host.entry)) return name;
    } else if (std::ranges::count(inventory_.groups(), name, &Group::name) == 0 &&
               !has_foreign_rules(name) && new_names_.insert(name).second) {
      if (name != host.name)
        notes.push_back(fmt::format("{} of {} is named {}", quote(host.name), tool, name));
      return name;
    }
  }
}

void ImportPlan::carry_rules(const ImportedHost& host, Arrival& arrival) const {
  arrival.lost_rules = host.lost_rules;
  std::set<decltype(inventory::ImportedRule::precedence)> ranks;
  std::vector<const inventory::ImportedRule*> usable;
  for (const auto& rule : host.rules) {
    if (policy_accepts({"rules"}, rule_for("rule", rule.pattern, rule.action, 0))) {
      ranks.insert(rule.precedence);
      usable.push_back(&rule);
    } else {
      arrival.lost_rules.push_back(fmt::format("the {} pattern {} is not one that RE2 can match",
                                               policy::name_of(rule.action), quote(rule.pattern)));
    }
  }
  const bool locked = !arrival.lost_rules.empty();
  for (const auto* rule : usable) {
    if (locked && rule->action == Verdict::allow) continue;
    const auto rank = std::distance(ranks.begin(), ranks.find(rule->precedence));
    arrival.rules.push_back(rule_for(std::to_string(arrival.rules.size() + 1), rule->pattern,
                                     rule->action, 10 * (rank + 1)));
  }
  if (!locked && !host.denies_by_default) return;
  arrival.entry["mode"] = "locked";
  if (has_shared_rules()) arrival.rules.push_back(rule_for("nothing-else", "^", Verdict::deny, 0));
}

// Where the same rules allow less here than they did there.
void ImportPlan::note_narrowing(const ImportedHost& host, const std::string& name) {
  for (const auto& rule : host.rules) {
    const auto spans = [&](std::string_view joint) { return contains(rule.pattern, joint); };
    if (rule.action != Verdict::allow || !std::ranges::any_of(kCommandJoints, spans)) continue;
    notes.push_back(fmt::format(
        "{}: the pattern {} seems to span several commands, but each needs a rule of its own", name,
        quote(rule.pattern)));
  }
  if (!host.denies_by_default) return;
  notes.push_back(fmt::format(
      "{0} is locked, for files too: `sshgate policy host rule add {0} --path DIR --action allow`",
      name));
}

void ImportPlan::carry_secrets(const ImportedHost& host, Arrival& arrival) {
  for (const SecretField& field : kSecretFields) {
    const std::string key{field.key};
    if (const auto found = host.secrets.find(key); found != host.secrets.end()) {
      secrets.push_back({{field.kind, arrival.name}, found->second});
    } else if (std::ranges::count(host.unreadable_secrets, key) > 0) {
      arrival.secrets_to_set.push_back(
          fmt::format("sshgate secret set {} --kind {}", arrival.name, vault::name_of(field.kind)));
    }
  }
}

void ImportPlan::carry_groups(const inventory::Imported& imported, const ImportedHost& host,
                              const std::string& name) {
  for (const std::string& group_name : host.groups) {
    const auto theirs = std::ranges::find(imported.groups, group_name, &Group::name);
    const auto ours = std::ranges::find(inventory_.groups(), group_name, &Group::name);
    const bool by_tags = theirs != imported.groups.end();
    const Group start = ours != inventory_.groups().end() ? *ours
                        : by_tags                         ? *theirs
                                                          : Group{group_name};
    Group& group = groups_.try_emplace(group_name, start).first->second;
    if (!by_tags || group.tags != theirs->tags) group.hosts.push_back(name);
  }
}

void ImportPlan::add(std::string_view tool, const inventory::Imported& imported) {
  std::map<std::string, std::string> names;
  for (const ImportedHost& host : imported.hosts) names[host.name] = place(tool, host);
  for (const ImportedHost& host : imported.hosts) {
    Arrival arrival{.name = names.at(host.name), .tool = tool, .entry = host.entry};
    if (inventory_.find(arrival.name) != nullptr) {
      already_here.push_back(arrival.name);
      continue;
    }
    if (!host.jump.empty()) arrival.entry["jump"] = names.at(host.jump);
    carry_rules(host, arrival);
    note_narrowing(host, arrival.name);
    carry_secrets(host, arrival);
    carry_groups(imported, host, arrival.name);
    arrivals.push_back(std::move(arrival));
  }
  const auto ours = policy_["output"]["redact"].texts().value_or(std::vector<std::string>{});
  for (const std::string& pattern : imported.redact) {
    if (!policy_accepts({"output", "redact"}, json::value(pattern))) {
      notes.push_back(
          fmt::format("the redaction pattern {} is not RE2, and was left out", quote(pattern)));
    } else if (std::ranges::count(ours, pattern) == 0) {
      redact_.push_back(pattern);
      notes.push_back(fmt::format("the redaction pattern {} is for every host", quote(pattern)));
    }
  }
  for (const auto& note : imported.notes) notes.push_back(fmt::format("{}: {}", tool, note));
}

Result<> ImportPlan::write_inventory(const inventory::Inventory& now, yaml::Editor& editor) const {
  for (const Arrival& arrival : arrivals) {
    if (now.find(arrival.name) != nullptr) {
      return fail(ErrorCode::invalid, arrival.name + " was added meanwhile", "import again");
    }
    TRY(editor.set({"hosts", arrival.name}, arrival.entry));
  }
  for (const auto& [name, group] : groups_) {
    if (!group.tags.empty()) TRY(editor.set({"groups", name, "tags"}, to_array(group.tags)));
    if (!group.hosts.empty()) TRY(editor.set({"groups", name, "hosts"}, to_array(group.hosts)));
  }
  return {};
}

Result<std::string> ImportPlan::write_policy(const std::string& text) const {
  auto editor = TRY(yaml::Editor::open(text, "policy.yaml"));
  for (const Arrival& arrival : arrivals) {
    // Whatever is there came with an earlier import of a host that has gone since.
    const yaml::Path own{"host_overrides", "host:" + arrival.name};
    editor.remove(own);
    if (!arrival.rules.empty()) TRY(editor.set(own, json::object{{"rules", arrival.rules}}));
  }
  for (const auto& pattern : redact_)
    TRY(editor.append({"output", "redact"}, json::value(pattern)));
  return editor.text();
}

}  // namespace sshgate::ops::onboarding
