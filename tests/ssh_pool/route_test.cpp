#include <filesystem>

#include "base/os/file.hpp"
#include "ssh/system/arguments.hpp"
#include "ssh/system/master.hpp"
#include "ssh_pool/client.hpp"
#include "support/relay.hpp"

namespace sshgate::test {
namespace {

using Jumps = EitherTransport;
INSTANTIATE_TEST_SUITE_P(, Jumps, testing::Bool(), transport_name);

TEST_P(Jumps, AChainCarriesCommandsAndBulkBothWays) {
  const Sshd outer;
  const Sshd inner;
  const Sshd server;
  Client client{server, GetParam()};
  client.route.hops.insert(client.route.hops.begin(),
                           {client.hop_to("outer 100%", outer), client.hop_to("inner", inner)});
  const std::string bytes(5 << 20, 'j');
  EXPECT_TRUE(client.run("cat", bytes).out == bytes);
  EXPECT_EQ(logins_at(outer) + logins_at(inner) + logins_at(server), 3U);

  const auto report = must(client.pool.test_login(client.permit, client.route, client.stop));
  EXPECT_EQ(report.login_method, "publickey");
  EXPECT_TRUE(report.server_banner.starts_with("SSH-2.0-OpenSSH"));
  client.files.write("box.known", "");
  EXPECT_EQ(must(client.pool.fetch_host_key(client.permit, client.route, client.stop)),
            server.host_key());
  EXPECT_EQ(logins_at(server), 2U);
}

TEST(Jump, ManyHostsShareItAndBackOffFromABusyServer) {
  const Sshd bastion{{.config = "MaxStartups 2\n"}};
  const Sshd server{{.config = "MaxStartups 2\n"}};
  Client client{server};
  client.route.hops.insert(client.route.hops.begin(), client.hop_to("bastion", bastion));
  in_parallel(20, [&](int index) {
    auto route = client.route;
    route.host = "box-" + std::to_string(index);
    const auto channel = must(client.pool.open(PermitForger::for_host(route.host), route,
                                               {.text = "echo ok"}, client.stop, patiently()));
    EXPECT_EQ(converse(*channel).out, "ok\n");
  });
  EXPECT_EQ(logins_at(bastion), 1U);
  EXPECT_EQ(logins_at(server), 20U);
}

TEST(Jump, ItsLossEndsWhatItCarriedAndTheNextCallRecovers) {
  const Sshd bastion;
  const Sshd server;
  Relay relay{bastion.port()};
  Client client{server};
  client.route.hops.insert(client.route.hops.begin(),
                           client.hop_to("bastion", bastion, relay.port()));
  const auto channel = client.occupy();
  relay.cut();
  EXPECT_EQ(converse(*channel, {}, "never").state.failure.value_or(Error{}).code,
            ErrorCode::outcome_unknown);
  EXPECT_EQ(client.run("echo again").out, "again\n");

  client.files.write("bastion.known", "");
  EXPECT_EQ(error_of(client.open({.text = "true"})).code, ErrorCode::host_key_unknown);
}

TEST(Jump, AFailureNamesTheHopsAndNoAddress) {
  const auto closed = reserve_port();
  const std::pair<const char*, const char*> cases[] = {
      {"", "could not connect"}, {"AllowTcpForwarding no\n", "does not allow forwarding"}};
  for (const auto& [config, expected] : cases) {
    const Sshd bastion{{.config = config}};
    Client client{bastion, false, closed.port};
    client.route.hops.insert(client.route.hops.begin(), client.hop_to("bastion", bastion));
    const auto error = error_of(client.open({.text = "true"}));
    EXPECT_EQ(error.code, ErrorCode::unreachable);
    EXPECT_TRUE(contains(error.cause, "box through bastion") && contains(error.cause, expected))
        << error.cause;
    EXPECT_FALSE(contains(error.cause + error.next_step, "127.0.0.1"));
  }
}

TEST(SystemClient, RefusesValuesThatSshWouldInterpret) {
  using Change = void (*)(ssh::Route&);
  const std::pair<const char*, Change> cases[] = {
      {"an option as the address", [](ssh::Route& r) { r.hops[0].address = "-v"; }},
      {"an option as the alias", [](ssh::Route& r) { r.ssh_config_alias = "-v"; }},
      {"a substitution in the user", [](ssh::Route& r) { r.hops[0].user = "a$(b)"; }},
      {"a token in the user", [](ssh::Route& r) { r.hops[0].user = "%h"; }},
      {"a space in the address", [](ssh::Route& r) { r.hops[1].address = "a b"; }},
      {"a quote in a path", [](ssh::Route& r) { r.hops[1].known_hosts_files = {"/a\" \"/b"}; }},
      {"a variable in a path", [](ssh::Route& r) { r.hops[1].credentials.agent_socket = "${X}"; }},
      {"a second line", [](ssh::Route& r) { r.hops[1].credentials.identity_files = {"/a\nb"}; }},
      {"SOCKS, which ssh lacks", [](ssh::Route& r) { r.hops[0].socks_proxy = "p:1080"; }},
  };
  const ssh::Hop hop{.name = "box", .address = "box.example", .user = "deploy"};
  const ssh::Route plain{.host = "box", .hops = {hop, hop}};
  EXPECT_EQ(must(ssh::master_arguments(plain, "/c")).back(), "box.example");
  for (const auto& [why, change] : cases) {
    auto route = plain;
    change(route);
    EXPECT_FALSE(ssh::master_arguments(route, "/c")) << why;
  }
}

TEST(SystemClient, ItsConfigurationCannotRedirectItOrWeakenHostKeys) {
  const Sshd server;
  const Sshd other;
  Client client{server, true};
  client.files.write("config",
                     "Host prod\n HostName elsewhere.invalid\n Port 1\n User other\n"
                     " StrictHostKeyChecking no\n ProxyJump jump.invalid\n RemoteCommand false\n"
                     " ControlPersist yes\n Compression yes\n");
  client.route.ssh_config_file = client.files.path("config");
  client.route.ssh_config_alias = "prod";
  EXPECT_EQ(client.run("echo here").out, "here\n");

  client.files.write("box.known", other.known_hosts_line(server.port()));
  EXPECT_EQ(error_of(client.open({.text = "true"})).code, ErrorCode::host_key_refused);
  client.files.write("box.known", server.known_hosts_line());
  client.route.hops[0].credentials.identity_files = {other.identity_file()};
  const auto refused = error_of(client.open({.text = "true"}));
  EXPECT_EQ(refused.code, ErrorCode::login_refused);
  EXPECT_FALSE(contains(refused.cause, "127.0.0.1"));
  EXPECT_TRUE(contains(refused.detail, "Permission denied"));
}

TEST(SystemClient, EndsWithItsLifeline) {
  const Sshd server;
  const Client client{server, true};
  auto master = must(ssh::start_master(client.route, client.stop, patiently()));
  const auto directory = os::parent_of(master.control_path);
  EXPECT_EQ(std::filesystem::status(directory).permissions(), std::filesystem::perms::owner_all);
  master.lifeline.reset();
  EXPECT_TRUE(eventually([&] {
    const auto processes = output_of({"ps", "-eww", "-o", "args"});
    return !os::stamp_of(directory).exists && !contains(processes, directory);
  }));
}

}  // namespace
}  // namespace sshgate::test
