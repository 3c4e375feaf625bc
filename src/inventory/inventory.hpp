// The hosts and groups of inventory.yaml.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "inventory/host.hpp"

namespace sshgate::inventory {

// Immutable; pointers to its hosts live as long as it or a copy of it does.
class Inventory {
 public:
  // An error names `file_name`, line and column, and never quotes a secret.
  [[nodiscard]] static Result<Inventory> parse(std::string_view yaml, std::string_view file_name);

  // What `init` writes.
  [[nodiscard]] static std::string_view starter_text();

  [[nodiscard]] const std::vector<Host>& hosts() const;  // In the file's order.

  // Constant time. The error suggests a near name.
  [[nodiscard]] Result<const Host*> host(std::string_view name) const;

  // A host, a group, tag:NAME, or a comma list of those. Never empty; no host twice.
  [[nodiscard]] Result<std::vector<const Host*>> select(std::string_view target) const;

 private:
  struct Contents;
  std::shared_ptr<const Contents> contents_;
};

}  // namespace sshgate::inventory
