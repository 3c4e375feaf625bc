#include "bench/lab.hpp"

#include <fmt/core.h>

#include "base/os/file.hpp"
#include "base/text.hpp"
#include "support/results.hpp"

namespace sshgate::bench {

Lab::Lab(Duration round_trip, const std::string& policy, const std::string& host_keys)
    : gateway(policy), round_trip_(round_trip) {
  if (round_trip > Duration::zero()) relay_.emplace(server.port(), round_trip);
  gateway.add_host("web", server, host_keys, port());
  const std::string masters = gateway.workspace().path("masters");
  test::must(os::make_private_directories(masters));
  gateway.workspace().write("ssh_config",
                            fmt::format(R"(
Host *
  HostName 127.0.0.1
  Port {}
  IdentityFile {}
  IdentitiesOnly yes
  UserKnownHostsFile {}
  BatchMode yes
  ControlMaster auto
  ControlPath {}/%n
  ControlPersist 300
)",
                                        port(), server.identity_file(),
                                        gateway.user_home().path(".ssh/known_hosts"), masters));
}

std::string Lab::distance() const {
  return relay_ ? fmt::format("{} ms", round_trip_.count()) : "loopback";
}

test::Invocation Lab::ssh(const Words& words) const {
  test::Invocation invocation{.argv = {"ssh", "-F", ssh_config()},
                              .directory = gateway.workspace().path()};
  invocation.argv.insert(invocation.argv.end(), words.begin(), words.end());
  return invocation;
}

test::Invocation Lab::sshgate(const Words& words) const { return gateway.invocation(words); }

double memory_of(int pid, const std::string& field) {
  const auto status = test::must(os::read_file(fmt::format("/proc/{}/status", pid), SIZE_MAX));
  return std::stod(status.substr(status.find(field + ':') + field.size() + 1)) / 1024;
}

double Lab::daemon_memory(const std::string& field) const {
  return memory_of(gateway.daemon_pid(), field);
}

void Lab::close_ssh_masters() const {
  for (const auto& name : os::list_directory(gateway.workspace().path("masters"))) {
    test::run_program(ssh({"-O", "exit", name}));
  }
}

Trial trial_of(test::Invocation invocation) {
  return [invocation = std::move(invocation)] { return time_program(invocation); };
}

test::Invocation piped(test::Invocation invocation, const std::string& rest) {
  invocation.argv.insert(invocation.argv.begin(),
                         {"bash", "--norc", "-o", "pipefail", "-c", "\"$@\" " + rest, "bash"});
  return invocation;
}

}  // namespace sshgate::bench
