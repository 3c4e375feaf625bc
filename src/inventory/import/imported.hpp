// Other tools' configuration, read into sshgate's terms.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/result.hpp"
#include "inventory/inventory.hpp"

namespace sshgate::inventory {

enum class Tool { agentssh, agent_ssh_cli, pi_ssh, sshctl, vssh };

struct ToolInfo {
  Tool tool;
  std::string_view name;
  std::string_view usual_file;
};

inline constexpr std::array<ToolInfo, 5> kTools = {{
    {Tool::agentssh, "agentssh", "~/.agentssh/inventory.yaml"},
    {Tool::agent_ssh_cli, "agent-ssh-cli", "~/.agent-ssh-cli/config.json"},
    {Tool::pi_ssh, "pi-ssh", "~/.pi/ssh-config.json"},
    {Tool::sshctl, "sshctl", "~/.sshctl/profiles.json"},
    {Tool::vssh, "vssh", "~/.vssh/config.json"},
}};

struct ImportedRule {
  std::string pattern;  // As written; it may not be RE2.
  policy::Verdict action = policy::Verdict::deny;
  std::pair<int, std::int64_t> precedence;  // The greater wins, and deny wins a tie.
};

struct ImportedHost {
  std::string name;    // As the other tool has it; so is `jump`.
  json::object entry;  // Keys of inventory.yaml, checked; no secret and no `jump`.
  std::string jump;
  std::vector<std::string> groups;
  std::map<std::string, std::string> secrets;   // By their key in inventory.yaml.
  std::vector<std::string> unreadable_secrets;  // Keys whose values that tool keeps encrypted.

  std::vector<ImportedRule> rules;
  bool denies_by_default = false;
  std::vector<std::string> lost_rules;  // Each names a restriction that has no equivalent here.
};

struct Imported {
  std::vector<ImportedHost> hosts;
  std::vector<Group> groups;  // Those defined by tags; their members name them too.
  std::vector<std::string> redact;
  std::vector<std::string> notes;
};

struct ImportSource {
  Tool tool = Tool::agentssh;
  std::string path;  // Absolute: for messages, and for relative key paths.
  std::string text;
  std::optional<std::string> policy_text;  // AgentSSH's policy.yaml, from the same directory.
  std::function<Result<std::string>(std::string_view name)> variable;  // For sshctl's env:VAR.
};

// Reads no file. An error names the line and column, and never quotes a secret.
[[nodiscard]] Result<Imported> read_import(const ImportSource& source);

}  // namespace sshgate::inventory
