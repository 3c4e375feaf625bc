// The real `sshgate` and its daemon, with a scratch home and a scratch user.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/child.hpp"
#include "support/scratch.hpp"
#include "support/sshd.hpp"

namespace sshgate::test {

// Destroying it stops the daemon, and fails the test if a sanitizer reported anything.
class Gateway {
 public:
  using Words = std::vector<std::string>;

  // Has no passphrase, so the command line is the operator's too. With an empty policy nothing at
  // all is set up, as before `init`.
  explicit Gateway(const std::string& policy = "mode: trusted\n");
  Gateway(const Gateway&) = delete;
  Gateway& operator=(const Gateway&) = delete;
  ~Gateway();

  // Appends a host that logs in with the server's key, and trusts the server. `extra` holds more
  // of its keys in flow style: "tags: [web], pty: true". `port` may be a relay's.
  void add_host(const std::string& name, const Sshd& server, const std::string& extra = "",
                std::uint16_t port = 0) const;

  // Appends a host with exactly these keys, in flow style.
  void add_host_entry(const std::string& name, const std::string& keys) const;
  void trust(const std::string& known_hosts_line) const;
  void set_policy(const std::string& policy) const;  // Adds `version`.

  // `sshgate WORDS...`, run in the workspace.
  Finished call(const Words& words) const;
  [[nodiscard]] json::object json(Words words) const;  // The same with --json.
  // To be adjusted and given to run_program or Child.
  [[nodiscard]] Invocation invocation(const Words& words) const;

  // The records of audit.log.
  [[nodiscard]] std::vector<json::object> audit_records() const;

  [[nodiscard]] int daemon_pid() const;  // Zero if none runs.
  void stop_daemon(int signal) const;    // Returns when it has gone.

  [[nodiscard]] const Scratch& home() const { return home_; }            // $SSHGATE_HOME.
  [[nodiscard]] const Scratch& user_home() const { return user_home_; }  // $HOME.
  [[nodiscard]] const Scratch& workspace() const { return workspace_; }

  std::map<std::string, std::string> environment;  // Of every call.

 private:
  Scratch home_;
  Scratch user_home_;
  Scratch workspace_;
  Scratch reports_;
};

}  // namespace sshgate::test
