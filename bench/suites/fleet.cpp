// One command on many hosts, and a search through stored output.

#include <csignal>

#include <fmt/core.h>

#include "bench/lab.hpp"

namespace sshgate::bench {
namespace fleet_suite {
namespace {

// Many names for one server. Returns the file that lists them.
std::string add_nodes(const Lab& lab, int count) {
  std::string inventory = lab.gateway.home().read("inventory.yaml");
  std::string names;
  for (int index = 0; index < count; ++index) {
    inventory += fmt::format(
        "  node-{}: {{ addr: 127.0.0.1, port: {}, user: {}, identity_file: {}, tags: [node] }}\n",
        index, lab.port(), test::Sshd::user(), lab.server.identity_file());
    names += fmt::format("node-{}\n", index);
  }
  lab.gateway.home().write("inventory.yaml", inventory);
  return lab.gateway.workspace().write("names", names);
}

void require_own_connections(const Lab& lab, std::size_t count) {
  if (array_at(lab.gateway.json({"daemon", "status"}), "connections").size() < count) {
    throw std::runtime_error("the hosts share connections, so the comparison is unfair");
  }
}

void compare_hundred_hosts() {
  const Lab lab{Duration{40}};
  const std::string names = add_nodes(lab, 100);
  const auto fan_out = [&](std::initializer_list<std::string> options) {
    auto invocation = lab.ssh(options);
    invocation.argv.insert(invocation.argv.begin(), {"xargs", "-a", names, "-P100", "-I{}"});
    invocation.argv.insert(invocation.argv.end(), {"{}", "true"});
    return trial_of(invocation);
  };
  const Trial ours = trial_of(lab.sshgate({"run", "tag:node", "--", "true"}));
  const Trial our_first = [&] {
    lab.gateway.stop_daemon(SIGTERM);
    return ours();
  };
  auto times = race({our_first, fan_out({"-o", "ControlPath=none"})}, 1, Duration{1000});
  print_comparison("100 cold hosts, 40 ms", times[0], "`xargs -P100 ssh`", times[1], 1);
  require_own_connections(lab, 100);

  const Trial theirs = fan_out({});
  std::ignore = race({ours, theirs}, 1);
  times = race({ours, theirs}, 5, Duration{1500});
  print_comparison("100 warm hosts, 40 ms", times[0], "the same over ControlMasters", times[1],
                   0.5);
}

void measure_thousand_hosts() {
  const Lab lab{Duration{0}};
  add_nodes(lab, 1000);
  std::ignore = time_program(lab.sshgate({"run", "tag:node", "--", "true"}));
  require_own_connections(lab, 1000);
  print_figure("Daemon's peak memory for a command on 1,000 hosts", lab.daemon_memory("VmHWM"),
               "MiB", 200);
}

void measure_search() {
  const Lab lab{Duration{0}, "mode: trusted\n"};
  const auto answer = lab.gateway.json(
      {"run", "web", "--", "seq -f 'line %.0f: compiled one more source file' 1200000"});
  const auto search =
      lab.sshgate({"output", text_at(answer, "id"), "--grep", "(?i)error|e 600000:"});
  print_figure("`output --grep` on 50 MB", race({trial_of(search)}, 5).front(), "ms", 100);
}

}  // namespace
}  // namespace fleet_suite

void bench_fleet() {
  print_comparison_heading();
  fleet_suite::compare_hundred_hosts();
  print_figure_heading();
  fleet_suite::measure_search();
  fleet_suite::measure_thousand_hosts();
}

}  // namespace sshgate::bench
