// The account on this machine whose ssh_config, keys and agent a call uses.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "gate/call.hpp"
#include "gate/ssh_configs.hpp"
#include "ssh/config/host_config.hpp"

namespace sshgate::ops::reach {

// Kept between calls. Its account is the caller's, unless the daemon runs under one of its own:
// then nothing of the caller's counts.
class Surroundings {
 public:
  [[nodiscard]] static std::shared_ptr<Surroundings> of(gate::Call& call);

  Surroundings(ssh::LocalAccount account, bool at_home, gate::SshConfigs& configs)
      : account_(std::move(account)), at_home_(at_home), configs_(configs) {}

  [[nodiscard]] const ssh::LocalAccount& account() const { return account_; }
  [[nodiscard]] bool at_home() const { return at_home_; }

  // What ssh_config says now; worked out again only when a file has changed.
  [[nodiscard]] Result<std::shared_ptr<const ssh::HostConfig>> configure(
      const ssh::HostQuery& query);
  [[nodiscard]] Result<std::vector<std::string>> aliases();

  // The call's SSH_AUTH_SOCK, else an agent found in the usual places; empty if there is none.
  [[nodiscard]] std::string agent_for(const gate::Call& call);

  // Connections are pooled by agent. One that took a code must serve callers with any agent or
  // none, so for its destination they all name the agent that it was made with.
  void pin_agent(const ssh::Hop& hop);
  [[nodiscard]] std::optional<std::string> pinned_agent(const ssh::Hop& hop);

 private:
  struct Remembered {
    std::shared_ptr<const ssh::HostConfig> config;
    Deadline good_until;
  };

  const ssh::LocalAccount account_;
  const bool at_home_;  // Its home is the account's real one, not a sandbox.
  gate::SshConfigs& configs_;
  std::mutex mutex_;
  gate::SshConfigs::Files files_;  // That hosts_ came from.
  std::map<ssh::HostQuery, Remembered> hosts_;
  std::string found_agent_;
  Deadline search_again_;
  std::map<std::string, std::string> pinned_agents_;
};

}  // namespace sshgate::ops::reach
