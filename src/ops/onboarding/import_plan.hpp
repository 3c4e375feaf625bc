// Fits what other tools had into the inventory and policy that are already here.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "inventory/import/imported.hpp"
#include "vault/vault.hpp"
#include "yaml/editor.hpp"
#include "yaml/node.hpp"

namespace sshgate::ops::onboarding {

struct Arrival {
  std::string name;
  std::string_view tool;
  json::object entry;
  json::array rules;
  std::vector<std::string> lost_rules;      // If any, the host is locked and allows nothing.
  std::vector<std::string> secrets_to_set;  // Commands for the operator.
};

// Only ever adds: a host that is already here keeps its settings and its rules.
class ImportPlan {
 public:
  ImportPlan(inventory::Inventory inventory, yaml::Node policy)
      : inventory_(std::move(inventory)), policy_(std::move(policy)) {}

  void add(std::string_view tool, const inventory::Imported& imported);

  [[nodiscard]] Result<> write_inventory(const inventory::Inventory& now,
                                         yaml::Editor& editor) const;
  [[nodiscard]] Result<std::string> write_policy(const std::string& text) const;

  std::vector<Arrival> arrivals;
  std::vector<std::string> already_here;
  std::vector<vault::Secret> secrets;
  std::vector<std::string> notes;

 private:
  [[nodiscard]] std::string place(std::string_view tool, const inventory::ImportedHost& host);
  [[nodiscard]] bool has_foreign_rules(const std::string& name) const;
  [[nodiscard]] bool has_shared_rules() const;
  void carry_rules(const inventory::ImportedHost& host, Arrival& arrival) const;
  void note_narrowing(const inventory::ImportedHost& host, const std::string& name);
  void carry_secrets(const inventory::ImportedHost& host, Arrival& arrival);
  void carry_groups(const inventory::Imported& imported, const inventory::ImportedHost& host,
                    const std::string& name);

  inventory::Inventory inventory_;
  yaml::Node policy_;
  std::set<std::string> new_names_;
  std::map<std::string, inventory::Group> groups_;  // Those that are new or gain members.
  std::vector<std::string> redact_;
};

}  // namespace sshgate::ops::onboarding
