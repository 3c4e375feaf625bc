#include <fmt/core.h>

#include "expectations.hpp"
#include "support/relay.hpp"
#include "support/ssh_agent.hpp"

namespace sshgate::test {
namespace {

std::string config_block(const std::string& alias, const Sshd& server,
                         const std::string& more = "") {
  return fmt::format("Host {}\n HostName 127.0.0.1\n Port {}\n IdentityFile {}\n {}\n", alias,
                     server.port(), server.identity_file(), more);
}

TEST(Route, EachJumpOfSshConfigIsCheckedAndShared) {
  const Sshd outer;
  const Sshd inner;
  const Sshd server;
  const Gateway gateway;
  gateway.user_home().write(".ssh/config",
                            config_block("outer", outer) + config_block("inner", inner) +
                                config_block("web", server, "ProxyJump outer,inner") +
                                config_block("db", server, "ProxyJump outer") +
                                config_block("loop", server, "ProxyJump loop"));
  for (const std::string alias : {"web", "db", "loop"}) {
    gateway.add_host_entry(alias + "-1", "ssh_config_alias: " + alias);
  }
  const std::pair<const Sshd&, std::string> hops[] = {
      {outer, "jump host 1"}, {inner, "jump host 2"}, {server, "web-1"}};
  for (const auto& [hop, name] : hops) {
    EXPECT_THAT(echo_on(gateway, "web-1"), Says(9, name + ": host key: unknown"));
    EXPECT_THAT(gateway.call({"host", "trust", "web-1", "--fingerprint", hop.fingerprint()}),
                Says(0, "for " + name));
  }
  EXPECT_THAT(echo_on(gateway, "web-1"), Reaches());
  EXPECT_THAT(echo_on(gateway, "db-1"), Reaches());
  EXPECT_EQ(count_in(outer.log(), "Accepted"), 1U);
  EXPECT_THAT(echo_on(gateway, "loop-1"), Says(2, "cycle"));

  EXPECT_THAT(gateway.call({"host", "forget-key", "web-1", "--jump", "3"}),
              Says(2, "no jump host"));
  EXPECT_THAT(gateway.call({"host", "forget-key", "web-1", "--jump", "2"}),
              Says(0, inner.fingerprint()));
  EXPECT_THAT(echo_on(gateway, "web-1"), Says(9, "jump host 2"));
}

TEST(Route, GoesThroughSocksAndAnInventoryJump) {
  if (find_program("microsocks").empty()) GTEST_SKIP() << "microsocks is not installed";
  const auto port = reserve_port();
  Child proxy{{.argv = {"microsocks", "-i", "127.0.0.1", "-p", std::to_string(port.port)},
               .merge_streams = true}};
  ASSERT_TRUE(eventually([&] { return bool{connect_to_loopback(port.port)}; }));
  const Relay to_proxy{port.port};
  const auto socks = fmt::format("socks: 'socks5://127.0.0.1:{}'", to_proxy.port());
  const Sshd bastion;
  const Sshd server;
  const auto closed = reserve_port();
  const Gateway gateway;
  gateway.add_host("bastion", bastion, socks);
  gateway.add_host("web-1", server, "jump: bastion");
  gateway.add_host("down", server, socks, closed.port);
  EXPECT_THAT(echo_on(gateway, "web-1"), Reaches());
  EXPECT_EQ(to_proxy.connections_accepted(), 1);
  EXPECT_THAT(bastion.log(), HasSubstr("Accepted"));
  EXPECT_THAT(echo_on(gateway, "down"), Says(9, "down: TCP: the SOCKS5 proxy could not connect"));
}

TEST(Route, RunsTheProxyCommandAndNoticesEdits) {
  const Sshd server;
  const Gateway gateway;
  const auto& home = gateway.user_home();
  const auto closed = reserve_port();
  const auto configure = [&](const std::string& more) {
    home.write(".ssh/config",
               fmt::format("Host web\n Port {}\n UserKnownHostsFile /dev/null\n{}\n{}", closed.port,
                           more, config_block("web", server)));
  };
  gateway.add_host_entry("web-1", "ssh_config_alias: web, host_key_policy: accept-new");
  configure("");
  EXPECT_THAT(echo_on(gateway, "web-1"), Says(9, "TCP"));
  const auto proxy = fmt::format("ProxyCommand busybox nc %h {}", server.port());
  configure("Match exec \"test -d $HOME/.ssh\"\n" + proxy);
  EXPECT_THAT(echo_on(gateway, "web-1"), Reaches());
  EXPECT_EQ(gateway.home().read("known_hosts"), server.known_hosts_line(closed.port));

  configure("User a;b\n" + proxy + " %r");
  EXPECT_THAT(echo_on(gateway, "web-1"), Says(2, "not safe"));
  configure("User \"open");
  EXPECT_THAT(echo_on(gateway, "web-1"), Says(2, "ssh_config, line 4"));
}

TEST(Route, FindsTheAgentAndTheDefaultKey) {
  const Sshd server;
  Gateway gateway;
  const auto& home = gateway.user_home();
  gateway.trust(server.known_hosts_line());
  gateway.add_host_entry("web-1", fmt::format("addr: 127.0.0.1, port: {}", server.port()));
  const auto test = [&] { return gateway.call({"test", "web-1"}); };
  const auto works = Says(0, "publickey");
  const SshAgent usual{home.path(".ssh/agent.sock")};
  usual.add({server.identity_file()});
  EXPECT_THAT(test(), works) << "without SSH_AUTH_SOCK";

  const SshAgent empty{home.path("empty")};
  gateway.environment["SSH_AUTH_SOCK"] = empty.socket();
  gateway.environment["OTHER"] = usual.socket();
  EXPECT_THAT(test(), Says(9, "web-1: login")) << "the caller's own agent wins";
  for (const std::string agent : {"$OTHER", "${OTHER}", "~/.ssh/agent.sock"}) {
    home.write(".ssh/config", "IdentityAgent " + agent);
    EXPECT_THAT(test(), works) << agent;
  }
  home.write(".ssh/config", "IdentityAgent none");
  EXPECT_THAT(test(), Says(9, "SSH_AUTH_SOCK"));
  home.write(".ssh/id_ed25519", server.files().read("client_key"));
  EXPECT_THAT(test(), works);
}

}  // namespace
}  // namespace sshgate::test
