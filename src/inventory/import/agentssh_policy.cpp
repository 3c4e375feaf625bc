#include "inventory/import/agentssh_policy.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/utf8.hpp"

namespace sshgate::inventory {
namespace {

struct RuleSet {
  std::vector<ImportedRule> rules;
  std::vector<std::string> lost;

  // An unknown key may narrow an allow rule or be a restriction of its own.
  bool understands(const yaml::Node& mapping, std::initializer_list<std::string_view> keys) {
    const auto checked = mapping.only_keys(keys);
    if (!checked) lost.push_back(checked.error().cause);
    return checked.has_value();
  }

  Result<> read(const yaml::Node& list, int tier) {
    for (const auto& rule : TRY(list.items())) {
      if (!understands(rule, {"name", "priority", "match", "action", "group"}) ||
          !understands(rule["match"], {"cmd_regex"})) {
        continue;
      }
      const std::string action = rule["action"].one_of({"allow", "deny"}).value_or("");
      std::string pattern = TRY(rule["match"]["cmd_regex"].text());
      const std::int64_t priority = TRY(rule["priority"].integer()).value_or(0);
      if (action.empty() || pattern.empty()) {
        lost.push_back(rule.error("the rule lacks a pattern, or allow or deny").cause);
        continue;
      }
      rules.push_back({std::move(pattern),
                       action == "allow" ? policy::Verdict::allow : policy::Verdict::deny,
                       {tier, priority}});
    }
    return {};
  }

  void give_to(ImportedHost& host) const {
    host.rules.insert(host.rules.end(), rules.begin(), rules.end());
    host.lost_rules.insert(host.lost_rules.end(), lost.begin(), lost.end());
  }
};

std::vector<std::string> override_keys_of(const ImportedHost& host) {
  std::vector<std::string> keys = {"host:" + host.name, host.name};
  for (const auto& group : host.groups) keys.insert(keys.end(), {group, "group:" + group});
  return keys;
}

std::string loosely(std::string_view key) {
  std::string plain = to_lower(key);
  std::erase(plain, ' ');
  return plain;
}

// One that nearly names a host may have been meant to restrict it, or may never have applied.
void account_for_stray(const std::string& key, Imported& imported) {
  const auto what = fmt::format("the override {}", quote(key));
  bool is_near = false;
  for (ImportedHost& host : imported.hosts) {
    const auto keys = override_keys_of(host);
    const auto meant = std::ranges::find(keys, loosely(key), loosely);
    if (meant == keys.end()) continue;
    is_near = true;
    host.lost_rules.push_back(fmt::format("{} may mean {}", what, quote(*meant)));
  }
  if (!is_near) imported.notes.push_back(what + " reaches no host, and was left out");
}

}  // namespace

Result<> apply_agentssh_policy(const yaml::Node& policy, Imported& imported) {
  std::map<std::string, RuleSet> overrides;  // By host:NAME, or a group's name.
  for (const auto& entry : TRY(policy["host_overrides"].entries())) {
    RuleSet& set = overrides[std::string{entry.key()}];
    set.understands(entry, {"rules"});
    TRY(set.read(entry["rules"], 1));
  }
  RuleSet global;
  global.understands(policy,
                     {"version", "rules", "host_overrides", "rule_groups", "output", "approval"});
  global.understands(policy["output"], {"redact", "max_bytes"});
  TRY(global.read(policy["rules"], 0));

  std::set<std::string> used;
  for (ImportedHost& host : imported.hosts) {
    for (const auto& key : override_keys_of(host)) {
      const auto found = overrides.find(key);
      if (found == overrides.end()) continue;
      found->second.give_to(host);
      used.insert(key);
    }
    global.give_to(host);
  }
  for (const auto& [key, set] : overrides) {
    if (!used.contains(key)) account_for_stray(key, imported);
  }
  imported.redact = TRY(policy["output"]["redact"].texts());
  for (const auto& node :
       {policy["rule_groups"], policy["approval"], policy["output"]["max_bytes"]}) {
    if (node.is_null()) continue;
    imported.notes.push_back(fmt::format(
        "`{}` of its policy.yaml is not about single hosts, and was left out", node.key()));
  }
  return {};
}

}  // namespace sshgate::inventory
