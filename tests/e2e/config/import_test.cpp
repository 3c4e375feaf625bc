#include "base/os/file.hpp"
#include "calls.hpp"
#include "support/locations.hpp"
#include "support/results.hpp"

namespace sshgate::test {
namespace {

std::string sample_path(const std::string& name) {
  return source_path("tests/inventory/samples/" + name);
}

void install_samples(const Gateway& gateway) {
  const std::pair<const char*, const char*> places[] = {
      {"agentssh/inventory.yaml", ".agentssh/inventory.yaml"},
      {"agentssh/policy.yaml", ".agentssh/policy.yaml"},
      {"agent-ssh-cli.json", ".agent-ssh-cli/config.json"},
      {"pi-ssh.json", ".pi/ssh-config.json"},
      {"sshctl.json", ".sshctl/profiles.json"},
      {"vssh.json", ".vssh/config.json"}};
  for (const auto& [sample, place] : places) {
    gateway.user_home().write(place, must(os::read_file(sample_path(sample), 1 << 16)));
  }
}

TEST(Import, BringsEveryToolOverOnce) {
  const Gateway gateway;
  gateway.add_host_entry("Front-Door", "addr: 192.0.2.99");
  said(gateway, {"import"}, 2);
  install_samples(gateway);
  const std::string before = gateway.home().read("inventory.yaml");
  EXPECT_THAT(said(gateway, {"import", "--dry-run"}), HasSubstr("would import stage"));
  EXPECT_EQ(gateway.home().read("inventory.yaml"), before);

  const std::string report = said(gateway, {"import"});
  EXPECT_THAT(report, HasSubstr("locked, allowing nothing: the deny pattern \"^rm (?!-i)\""));
  EXPECT_THAT(report, HasSubstr("sshgate secret set App-Server --kind sudo"));
  EXPECT_THAT(report, HasSubstr("App-Server is locked, for files too"));
  EXPECT_EQ(array_at(gateway.json({"hosts"}), "hosts").size(), 10U);
  EXPECT_THAT(said(gateway, {"host", "ls"}), HasSubstr("app@192.0.2.20:2222 via Front-Door-2"));
  EXPECT_THAT(said(gateway, {"hosts", "--group", "Back-End"}), HasSubstr("App-Server"));
  EXPECT_THAT(said(gateway, {"secret", "ls"}),
              testing::ContainsRegex("App-Server +login\nstage +passphrase"));
  const std::string after = gateway.home().read("inventory.yaml");
  EXPECT_THAT(after + report + gateway.home().read("audit.log"), Not(HasSubstr("-sample")));
  EXPECT_THAT(gateway.home().read("policy.yaml"), HasSubstr("order-[0-9]{8}"));

  EXPECT_EQ(array_at(gateway.json({"import"}), "already_here").size(), 9U);
  EXPECT_EQ(gateway.home().read("inventory.yaml"), after);
}

TEST(Import, NamesAnAllowPatternThatSpansCommands) {
  const Gateway gateway;
  gateway.workspace().write(
      "old.json", R"([{"name":"a","host":"h","commandWhitelist":["^ps \\| wc$","^(ls|df)$"]}])");
  const auto report = said(gateway, {"import", "agent-ssh-cli", "old.json"});
  EXPECT_THAT(report, HasSubstr("wc$\" seems to span several commands"));
  EXPECT_THAT(report, Not(HasSubstr("(ls|df)")));
}

TEST(Import, NeverAllowsWhatTheOtherToolRefused) {
  struct Case {
    std::string host;
    std::string command;
    std::string_view verdict;
  };
  const Case cases[] = {
      {"App-Server", "ls /srv", "allow"},
      {"App-Server", "touch /tmp/x", "allow"},
      {"App-Server", "ls /private", "deny"},
      {"App-Server", "uptime", "deny"},
      {"Front-Door", "uptime", "allow"},
      {"Front-Door", "uptime; whoami", "deny"},
      {"legacy", "uptime", "deny"},
      {"shop", "uptime", "allow"},
      {"shop", "systemctl reload nginx", "allow"},
      {"shop", "journalctl --vacuum-time=1s", "deny"},
      {"shop", "df", "deny"},
      {"shop", "id", "deny"},
      {"lab", "df", "allow"},
      {"lab", "systemctl reload nginx", "deny"},
      {"mine", "journalctl --vacuum-time=1s", "allow"},
  };
  for (const char* policy :
       {"mode: trusted\n", "mode: trusted\nrules: [{match: {cmd_regex: '.'}, action: allow}]\n"}) {
    const Gateway gateway{policy};
    gateway.add_host_entry("mine", "addr: 192.0.2.99");
    said(gateway, {"import", "agent-ssh-cli", sample_path("agent-ssh-cli.json")});
    said(gateway, {"import", "agentssh", sample_path("agentssh/inventory.yaml")});
    for (const auto& [host, command, verdict] : cases) {
      EXPECT_EQ(text_at(gateway.json({"policy", "test", "--host", host, command}), "verdict"),
                verdict)
          << host << ": " << command << " under " << policy;
    }
  }
}

}  // namespace
}  // namespace sshgate::test
