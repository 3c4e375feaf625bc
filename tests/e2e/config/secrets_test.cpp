#include <csignal>
#include <filesystem>

#include "base/os/file.hpp"
#include "calls.hpp"

namespace sshgate::test {
namespace {

// The names of the files in sshgate's home that hold `text`.
std::string files_holding(const Gateway& gateway, std::string_view text) {
  std::string names;
  for (const auto& entry : std::filesystem::recursive_directory_iterator{gateway.home().path()}) {
    if (!entry.is_regular_file()) continue;
    if (os::read_file(entry.path(), 1 << 20).value_or("").find(text) != std::string::npos) {
      names += entry.path().filename().string();
    }
  }
  return names;
}

TEST(Secrets, AreSetListedAndRemovedWithTheirHost) {
  const Gateway gateway;
  said(gateway, {"host", "add", "web", "--addr", "192.0.2.1", "--password"}, 0, "hunter2-login\n");
  gateway.add_host_entry("db", "addr: 192.0.2.2, sudo_password: hunter2-old");
  said(gateway, {"secret", "set", "web", "--kind", "sudo", "--stdin"}, 0, "hunter2-sudo\r\n");
  said(gateway, {"secret", "set", "db", "--kind", "sudo", "--stdin"}, 0, "hunter2-new");
  said(gateway, {"secret", "set", "both", "--hosts", "web,db", "--stdin"}, 0, "hunter2\nlines\n");
  said(gateway, {"secret", "set", "one", "--hosts", "web", "--stdin"}, 0, "hunter2-one");
  EXPECT_EQ(files_holding(gateway, "hunter2"), "");

  struct Refusal {
    Gateway::Words words;
    std::optional<std::string> input;
    std::string_view expected;
  };
  const Refusal refusals[] = {
      {{"secret", "set", "web"}, {}, "no terminal"},
      {{"secret", "set", "web", "--stdin"}, "\n", "is empty"},
      {{"secret", "set", "web", "--stdin"}, "a\nb\n", "more than one line"},
      {{"secret", "set", "web", "--stdin"}, std::string(70'000, 'x'), "longer than"},
      {{"secret", "set", "token", "--stdin"}, "x", "needs --hosts"},
      {{"secret", "set", "token", "--hosts", "wbe", "--stdin"}, "x", "did you mean \"web\""},
      {{"secret", "set", "web", "--kind", "login", "--hosts", "web"}, {}, "cannot be given"},
      {{"secret", "rm", "web"}, {}, "--kind login|sudo"},
      {{"secret", "rm", "nothing"}, {}, "no such secret"},
  };
  for (const auto& [words, input, expected] : refusals) {
    EXPECT_THAT(said(gateway, words, 2, input), HasSubstr(expected));
  }

  said(gateway, {"host", "rm", "web"});
  said(gateway, {"secret", "rm", "db"});
  EXPECT_EQ(said(gateway, {"secret", "ls"}), "NAME  KIND   HOSTS\nboth  named  db\n");
}

TEST(Secrets, ASealedVaultNeedsUnlockingAfterARestartAndFollowsThePassphrase) {
  const Gateway gateway;
  gateway.add_host_entry("web", "addr: 192.0.2.1");
  said(gateway, {"secret", "set", "web", "--stdin"}, 0, "hunter2\n");
  EXPECT_THAT(said(gateway, {"secret", "seal"}, 2), HasSubstr("no passphrase"));
  const std::string as_operator = protect(gateway);
  said(gateway, {"secret", "ls"}, 6);
  said(gateway, {"secret", "seal", as_operator});
  EXPECT_FALSE(gateway.home().exists("vault.key"));
  said(gateway, {"passphrase", "set", "--stdin", as_operator}, 0, "another phrase\n");
  gateway.workspace().write("pass", "another phrase");

  gateway.stop_daemon(SIGTERM);
  EXPECT_THAT(said(gateway, {"host", "rm", "web", as_operator}, 2), HasSubstr("secret unlock"));
  EXPECT_THAT(said(gateway, {"secret", "unlock", as_operator}), HasSubstr("sealed, and open"));
  EXPECT_THAT(said(gateway, {"secret", "lock", as_operator}), HasSubstr("locked"));
  said(gateway, {"passphrase", "rm", as_operator}, 2);
  said(gateway, {"secret", "unseal", as_operator});
  said(gateway, {"passphrase", "rm", as_operator});
  EXPECT_THAT(said(gateway, {"secret", "ls"}), HasSubstr("web   login"));
}

TEST(Secrets, AreMaskedWhereverTheyAreKeptAndNamedOnesStayInScope) {
  const Sshd server;
  Gateway gateway;
  gateway.environment["LOGIN"] = "quince-from-variable";
  gateway.add_host("web", server, "tags: [a], password: 'env:LOGIN', su_password: quince-plain");
  gateway.add_host("db", server);
  said(gateway, {"secret", "set", "token", "--hosts", "tag:a", "--stdin"}, 0, "quince-named\n");
  server.home().write("found", "1 quince-from-variable 2 quince-plain 3 quince-named\n");

  const Finished first = gateway.call({"run", "web", "--", "cat ~/found"});
  EXPECT_EQ(first.out, "1 «REDACTED» 2 «REDACTED» 3 «REDACTED»\n");
  EXPECT_THAT(first.err, HasSubstr("moved the su password of web"));
  EXPECT_EQ(files_holding(gateway, "quince"), "");
  EXPECT_THAT(gateway.home().read("audit.log"), HasSubstr("move secrets"));
  EXPECT_THAT(said(gateway, {"secret", "ls"}), HasSubstr("web    su"));

  const auto request = gateway.json({"run", "web", "--secret", "V=token", "--", "echo ${#V}"});
  said(gateway, {"approve", text_at(request, "id")});
  EXPECT_EQ(gateway.call({"wait", text_at(request, "id")}).out, "12\n");
  said(gateway, {"run", "db", "--secret", "V=token", "--", "true"}, 2);
  said(gateway, {"run", "web", "--secret", "V=web", "--", "true"}, 2);
  gateway.environment.erase("LOGIN");
  EXPECT_THAT(said(gateway, {"run", "web", "--", "true"}, 2),
              HasSubstr("\"LOGIN\", which is not set"));
}

TEST(Secrets, ADamagedVaultIsReportedAndLeftAlone) {
  const Gateway gateway;
  gateway.add_host_entry("web", "addr: 192.0.2.1");
  gateway.home().write("vault.json", "{\"version\": 1, \"lab");
  EXPECT_THAT(said(gateway, {"secret", "set", "web", "--stdin"}, 2, "x"), HasSubstr("is damaged"));
  EXPECT_EQ(gateway.home().read("vault.json"), "{\"version\": 1, \"lab");
}

}  // namespace
}  // namespace sshgate::test
