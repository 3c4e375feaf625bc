// A throwaway ssh-agent.
#pragma once

#include <string>

#include "support/child.hpp"

namespace sshgate::test {

class SshAgent {
 public:
  explicit SshAgent(std::string socket);

  [[nodiscard]] const std::string& socket() const { return socket_; }

  // `ssh-add WORDS...`, which must succeed.
  void add(std::vector<std::string> words) const;

 private:
  [[nodiscard]] Finished ssh_add(std::vector<std::string> words) const;

  std::string socket_;
  Child agent_;
};

}  // namespace sshgate::test
