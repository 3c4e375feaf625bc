#include "support/ssh_agent.hpp"

#include <stdexcept>

namespace sshgate::test {

SshAgent::SshAgent(std::string socket)
    : socket_(std::move(socket)), agent_({.argv = {"ssh-agent", "-D", "-a", socket_}}) {
  constexpr int kHasNoKeys = 1;
  if (!eventually([this] { return ssh_add({"-l"}).exit_code == kHasNoKeys; })) {
    throw std::runtime_error("ssh-agent did not start");
  }
}

Finished SshAgent::ssh_add(std::vector<std::string> words) const {
  words.insert(words.begin(), "ssh-add");
  return run_program({.argv = words, .environment = {{"SSH_AUTH_SOCK", socket_}}});
}

void SshAgent::add(std::vector<std::string> words) const {
  const auto added = ssh_add(std::move(words));
  if (added.exit_code != 0) throw std::runtime_error("ssh-add failed: " + added.err);
}

}  // namespace sshgate::test
