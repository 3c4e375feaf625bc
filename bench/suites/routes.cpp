// A command behind a jump host, under sudo, and among thousands of hosts.

#include <cstdio>

#include <fmt/core.h>

#include "bench/lab.hpp"
#include "support/accounts.hpp"

namespace sshgate::bench {
namespace route_suite {
namespace {

constexpr Duration kPause{200};

std::vector<double> warm_race(const std::vector<test::Invocation>& invocations, int rounds) {
  std::vector<Trial> trials(invocations.size());
  std::ranges::transform(invocations, trials.begin(), trial_of);
  std::ignore = race(trials, 2, kPause);
  return race(trials, rounds, kPause);
}

void compare_jump() {
  const Lab lab{Duration{40}};
  lab.gateway.add_host("inner", lab.server, "jump: web");
  const auto theirs =
      lab.ssh({"-J", "web", "-p", std::to_string(lab.server.port()), "inner", "true"});
  const auto times = warm_race({lab.sshgate({"run", "inner", "--", "true"}), theirs}, 11);
  print_comparison("`true` behind a jump host, 40 ms", times[0], "ssh, ControlMaster and ProxyJump",
                   times[1], 0.55);
}

void compare_sudo(Duration round_trip) {
  const test::Accounts accounts{
      {.accounts = {{.name = "deploy"}}, .sudoers = "deploy ALL=(ALL) NOPASSWD: ALL\n"}};
  const test::Sshd& server = accounts.sshd();
  const Lab lab{round_trip, "mode: trusted\n"};
  const test::Relay relay{server.port(), round_trip};
  const auto port = round_trip > Duration::zero() ? relay.port() : server.port();
  lab.gateway.trust(server.known_hosts_line(port));
  lab.gateway.add_host_entry(
      "app",
      fmt::format("addr: 127.0.0.1, port: {}, user: deploy, identity_file: {}, allow_sudo: true",
                  port, server.identity_file()));
  const auto theirs = lab.ssh(
      {"-p", std::to_string(port), "-i", server.identity_file(), "deploy@app", "sudo -n true"});
  const auto times = warm_race({lab.sshgate({"run", "app", "--sudo", "--", "true"}), theirs}, 11);
  print_comparison("`--sudo -- true`, " + lab.distance(), times[0], "ssh `sudo -n true`, warm",
                   times[1], 1);
  lab.close_ssh_masters();
}

void compare_large_inventory() {
  const Lab small{Duration{0}};
  const Lab large{Duration{0}};
  std::string inventory = large.gateway.home().read("inventory.yaml");
  for (int index = 1; index < 5000; ++index) {
    inventory +=
        fmt::format("  node-{0}: {{ addr: node-{0}.invalid, user: deploy, tags: [rack-{1}] }}\n",
                    index, index % 50);
  }
  large.gateway.home().write("inventory.yaml", inventory);
  const Lab::Words run = {"run", "web", "--", "true"};
  auto times = warm_race({large.sshgate(run), small.sshgate(run)}, 15);
  print_comparison("`true` among 5,000 hosts, loopback", times[0], "sshgate with one host",
                   times[1], 1);
  times = warm_race({large.sshgate({"hosts"}), large.sshgate({"hosts", "--json"})}, 7);
  print_figure_heading();
  print_figure("`hosts` with 5,000 hosts", times[0], "ms", 20);
  print_figure("`hosts --json` with 5,000 hosts", times[1], "ms", 20);
}

}  // namespace
}  // namespace route_suite

void bench_routes() {
  print_comparison_heading();
  route_suite::compare_jump();
  if (const auto why = test::Accounts::unavailable(); why.empty()) {
    route_suite::compare_sudo(Duration{0});
    route_suite::compare_sudo(Duration{40});
  } else {
    std::fprintf(stderr, "sudo is not measured: %s\n", why.c_str());
  }
  route_suite::compare_large_inventory();
}

}  // namespace sshgate::bench
