#include <sys/stat.h>

#include <fmt/format.h>

#include "calls.hpp"

namespace sshgate::test {
namespace {

std::string ssh_config_block(const std::string& alias, const Sshd& server, std::uint16_t port = 0) {
  return fmt::format("Host {}\n  HostName 127.0.0.1\n  Port {}\n  User {}\n  IdentityFile {}\n",
                     alias, port == 0 ? server.port() : port, Sshd::user(), server.identity_file());
}

Invocation at_terminal(const Gateway& gateway, const Gateway::Words& words) {
  auto invocation = gateway.invocation(words);
  invocation.environment["PATH"] =
      gateway.workspace().path();  // Hides this machine's agent clients.
  invocation.on_terminal = true;
  invocation.keep_input_open = true;
  return invocation;
}

// What was shown before the prompt, and the prompt.
std::string reply_to(Child& child, std::string_view prompt, const std::string& reply) {
  std::string shown = child.read_through(prompt);
  child.write(reply + '\n');
  return shown;
}

TEST(GuidedInit, GoesFromNothingToAnAgentsFirstCommand) {
  const Sshd server;
  const Gateway gateway{""};
  gateway.user_home().write(".ssh/config",
                            ssh_config_block("other", server) + ssh_config_block("web", server));
  gateway.user_home().write(".cursor/mcp.json", "{}\n");

  Child init{at_terminal(gateway, {"init"})};
  reply_to(init, "New passphrase: ", "open sesame");
  reply_to(init, "again: ", "open sesami");
  EXPECT_THAT(reply_to(init, "New passphrase: ", "open sesame"), HasSubstr("differ"));
  std::string shown = reply_to(init, "again: ", "open sesame");
  shown += reply_to(init, "for none): ", "7");
  shown += reply_to(init, "for none): ", "2");
  shown += init.read_through(server.fingerprint());
  shown += reply_to(init, "] ", "yes");
  shown += reply_to(init, "Register with Cursor? [Y/n] ", "");
  const Finished finished = init.finish();
  EXPECT_EQ(finished.exit_code, 0) << finished;
  EXPECT_THAT(shown, testing::AllOf(HasSubstr("web works"), Not(HasSubstr("sesame"))));
  EXPECT_THAT(finished.out, HasSubstr("sshgate run web -- uptime"));

  EXPECT_EQ(gateway.call({"run", "web", "--", "echo", "hello"}).out, "hello\n");
  said(gateway, {"run", "other", "--", "true"}, 2);
  said(gateway, {"host", "ls"}, 6);
  EXPECT_THAT(gateway.user_home().read(".cursor/mcp.json"), HasSubstr("sshgate"));

  Child secret{at_terminal(gateway, {"secret", "set", "web", "--kind", "sudo"})};
  reply_to(secret, "passphrase: ", "open sesame");
  reply_to(secret, "sudo password of web: ", "hunter2");
  EXPECT_THAT(secret.finish().out, testing::AllOf(HasSubstr("stored"), Not(HasSubstr("hunter2"))));
}

TEST(GuidedInit, TakesATypedServerAndTrustsNoKeyThatWasDeclined) {
  const Sshd server;
  const Gateway gateway{""};
  Child init{at_terminal(gateway, {"init"})};
  reply_to(init, "New passphrase: ", "open sesame");
  reply_to(init, "again: ", "open sesame");
  reply_to(init, "for none): ", fmt::format("{}@127.0.0.1:{}", Sshd::user(), server.port()));
  reply_to(init, "for it: ", "box");
  init.read_through(server.fingerprint());
  reply_to(init, "] ", "no");
  EXPECT_THAT(init.finish().out, HasSubstr("not confirmed"));
  EXPECT_THAT(said(gateway, {"run", "box", "--", "uptime"}, 9), HasSubstr("host trust box"));
}

TEST(Discover, ListsWithoutConnectingAndImportsWhatLogsIn) {
  const Sshd server;
  const Listener closed = reserve_port();
  const Listener forgotten = reserve_port();
  const Gateway gateway;
  gateway.user_home().write(".ssh/config", ssh_config_block("web", server) +
                                               ssh_config_block("down", server, closed.port) +
                                               ssh_config_block("*.lab", server) +
                                               "Host forge\n  HostName 127.0.0.1\n  User git\n");
  gateway.trust(server.known_hosts_line() + server.known_hosts_line(forgotten.port) +
                "|1|c2FsdA==|aGFzaA== " + server.host_key() + '\n');

  const std::string listed = said(gateway, {"host", "discover"});
  EXPECT_THAT(listed,
              testing::ContainsRegex("web +ssh_config .*\ndown +ssh_config .*\nhost +known_hosts"));
  EXPECT_THAT(listed, testing::AllOf(HasSubstr("hashed"), Not(HasSubstr("forge"))));
  EXPECT_THAT(server.log(), Not(HasSubstr("Accepted")));
  EXPECT_THAT(said(gateway, {"host", "discover", "dwon"}, 2), HasSubstr("did you mean \"down\""));

  const auto names = [&] {
    std::string all;
    const auto answer = gateway.json({"hosts"});
    for (const auto& host : array_at(answer, "hosts"))
      all += text_at(host.as_object(), "name") + ' ';
    return all;
  };
  said(gateway, {"inventory", "discover", "--probe", "--import"});
  EXPECT_EQ(names(), "web ");
  EXPECT_EQ(gateway.call({"run", "web", "--", "echo", "hello"}).out, "hello\n");
  said(gateway, {"host", "discover", "--import"});
  EXPECT_EQ(names(), "web down ");
  said(gateway, {"host", "discover", "host", "--import"});
  EXPECT_EQ(names(), "web down host ");
}

TEST(Doctor, GivesAFixForEachFindingAndNoAddress) {
  const Sshd server;
  const Listener closed = reserve_port();
  const Gateway gateway{"mode: ask\nhost_overrides: {'host:wbe': {mode: locked}}\n"};
  gateway.add_host("web", server, "colour: red");
  EXPECT_THAT(said(gateway, {"doctor"}), HasSubstr("ok       host web: logs in"));

  gateway.add_host_entry(
      "down", fmt::format("addr: 127.0.0.1, port: {}, identity_file: /no/key", closed.port));
  ::chmod(gateway.home().path("policy.yaml").c_str(), 0666);
  const auto answer = gateway.json({"doctor"});
  EXPECT_EQ(text_at(answer, "status"), "failed");
  for (const auto& item : array_at(answer, "findings")) {
    EXPECT_EQ(item.as_object().contains("fix"), item.at("level") != "ok") << to_json(item);
  }
  for (const char* expected :
       {"colour", "host:wbe", "chmod go-rwx", "passphrase set", "chain is intact",
        "identity_file is missing", R"("problem","check":"host down")"}) {
    EXPECT_THAT(to_json(answer), HasSubstr(expected));
  }
  EXPECT_THAT(to_json(answer), Not(testing::ContainsRegex("127\\.0\\.0\\.1|/no/key|client_key")));
}

TEST(Doctor, ReportsEveryBrokenFileAtOnce) {
  const Gateway gateway;
  said(gateway, {"host", "add", "web", "--addr", "192.0.2.1"});
  gateway.home().write("inventory.yaml", "hosts:\n  web: {addr: x, password: 'hunter2}\n");
  gateway.set_policy("mdoe: ask\n");
  gateway.home().write("vault.json", "[]");
  gateway.home().write("audit.log", "");
  const std::string report = said(gateway, {"doctor"}, 1);
  for (const char* check : {"inventory", "policy", "vault", "audit"}) {
    EXPECT_THAT(report, HasSubstr(fmt::format("problem  {}: ", check)));
  }
  EXPECT_THAT(report, Not(HasSubstr("hunter2")));
}

}  // namespace
}  // namespace sshgate::test
