#include <fmt/core.h>
#include <gtest/gtest.h>

#include "support/relay.hpp"
#include "support/sshd.hpp"

namespace sshgate::test {
namespace {

Finished ssh_to(const Sshd& server, std::uint16_t port, const std::string& command) {
  const auto known_hosts = server.files().write("known_hosts", server.known_hosts_line(port));
  return run_program(
      {.argv = {"ssh", "-F", "none", "-o", "UserKnownHostsFile=" + known_hosts, "-o",
                "BatchMode=yes", "-o", "KexAlgorithms=curve25519-sha256", "-i",
                server.identity_file(), "-p", std::to_string(port), "127.0.0.1", command}});
}

TEST(Harness, BothServersGiveAScratchHomeAndSurviveARestart) {
  for (const bool dropbear : {false, true}) {
    Sshd server{{.dropbear = dropbear}};
    server.stop();
    EXPECT_FALSE(connect_to_loopback(server.port()));
    server.start();
    const auto finished = ssh_to(server, server.port(), "echo $HOME");
    EXPECT_EQ(finished.out, server.home().path() + "\n") << finished << server.log();
  }
}

TEST(Harness, TheRelayPassesEverythingUntilItCuts) {
  const Sshd server;
  Relay relay{server.port(), Duration{4}};
  const std::string command = "head -c 5000000 /dev/zero";
  EXPECT_EQ(ssh_to(server, relay.port(), command).out.size(), 5'000'000U);
  relay.cut_after(1'000'000);
  EXPECT_LT(ssh_to(server, relay.port(), command).out.size(), 1'000'000U);
}

}  // namespace
}  // namespace sshgate::test
