#include "e2e/isolated/machine.hpp"

namespace sshgate::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

using IsolatedSetUp = Machine;

constexpr const char* kSystemState =
    "cat /etc/passwd /etc/group; find /var/lib /run/sshgate* /etc/systemd/system ~admin1 -ls; true";

TEST_F(IsolatedSetUp, ChangesNothingInADryRunOrWhenItRefuses) {
  const std::string before = ok("root", kSystemState);
  EXPECT_THAT(ok("root", "SUDO_USER=admin1 sshgate init --isolated --agents agent1 --dry-run"),
              AllOf(HasSubstr("would: useradd"), HasSubstr("sshgate-operators -- admin1"),
                    HasSubstr("/.ssh/deploy"), HasSubstr("sshgate.service")));
  const std::tuple<const char*, const char*, const char*> refusals[] = {
      {"admin1", "sshgate init --isolated", "only root"},
      {"root", "sshgate init --isolated --no-passphrase --agents nobody-here", "no user"},
      {"root", "sshgate init --isolated", "no terminal"},
      {"root", "sshgate init --isolated --undo", "no isolated gateway"},
      {"root", "chown agent1 /run/bin; sshgate init --isolated --no-passphrase",
       "others than root"}};
  for (const auto& [user, line, why] : refusals) EXPECT_THAT(fails(user, line, 2), HasSubstr(why));
  EXPECT_EQ(ok("root", kSystemState), before);
}

TEST_F(IsolatedSetUp, TakesAHomeOverAndGivesItBackWhole) {
  put("admin1", ".ssh/config",
      fmt::format("Host inner\n ProxyJump outer\nHost odd\n ProxyCommand touch /run/shared/ran\n"
                  "Host inner outer odd\n HostName 127.0.0.1\n Port {}\n User deploy\n"
                  " IdentityFile ~/.ssh/deploy\n",
                  accounts->sshd().port()));
  ok("admin1", R"(set -e; echo a-long-passphrase > pass; chmod 600 .ssh/config
      sshgate host add inner --ssh-alias inner; sshgate host add odd --ssh-alias odd
      echo first-value | sshgate secret set first --hosts web --stdin
      sshgate passphrase set --stdin < pass)");
  const std::string earlier = id_of("admin1", "run web -- echo earlier");

  const auto moved =
      as("root",
         "SUDO_USER=admin1 sshgate init --isolated --agents agent1 --passphrase-file ~admin1/pass");
  ASSERT_EQ(moved.exit_code, 0) << moved;
  EXPECT_THAT(moved.err, HasSubstr("odd has a ProxyCommand"));
  EXPECT_EQ(ok("admin1", "rm .ssh/deploy .ssh/known_hosts; ls .sshgate/"), "daemon.sock\n");
  EXPECT_EQ(ok("admin1", "sshgate output " + earlier), "earlier\n");
  EXPECT_EQ(ok("agent1", "sshgate run inner -- id -un"), "deploy\n");
  fails("agent1", "sshgate run odd -- true", 9);
  fails("root", "test -e /run/shared/ran", 1);
  EXPECT_THAT(ok("root", "SUDO_USER=admin1 sshgate init --isolated"), HasSubstr("already set up"));
  ok("admin1",
     "echo second-value | sshgate secret set second --hosts db -i --passphrase-file pass");
  ok("root", "cp /var/lib/sshgate/keys/taken-* ~admin1/given; chown admin1 ~admin1/given");
  ok("admin1", "sshgate host update db --identity-file given --passphrase-file pass && rm given");

  ok("root", "SUDO_USER=admin1 sshgate init --isolated --undo --passphrase-file ~admin1/pass");
  EXPECT_EQ(ok("root",
               "find /var/lib /run /etc/systemd/system -name 'sshgate*' ! -path '/run/bin/*'"
               "; find ~admin1/.sshgate ! -user admin1 -o -perm /077"),
            "");
  // Only a vault that still holds them can mask them.
  EXPECT_EQ(ok("admin1", R"(exec 2>&1; grep -o '# Kept.' .sshgate/inventory.yaml
      sshgate run inner -- echo first-value; sshgate run db -- echo second-value)"),
            "# Kept.\n«REDACTED»\n«REDACTED»\n");
  EXPECT_THAT(ok("admin1", "sshgate audit verify --passphrase-file pass && cat .sshgate/audit.log"),
              AllOf(HasSubstr("intact"), HasSubstr(earlier), HasSubstr(R"("user":"agent1")"),
                    HasSubstr("isolation_undone")));
}

TEST_F(IsolatedSetUp, TakesOnlyWhatTheHomesOwnerCouldRead) {
  ok("root", "umask 077; echo planted-for-root > /run/roots");
  put("admin1", ".sshgate/inventory.yaml",
      "hosts:\n  web: {addr: 127.0.0.1, identity_file: /run/roots}");
  ok("admin1", "ln -s /run/roots .sshgate/extra");
  EXPECT_THAT(fails("root", "SUDO_USER=admin1 sshgate init --isolated", 1), HasSubstr("denied"));
  ok("admin1", "rm .sshgate/extra; test -f .sshgate/policy.yaml");
  ok("root",
     "SUDO_USER=admin1 sshgate init --isolated --passphrase-file <(echo a-long-passphrase)");
  fails("admin1", "sshgate approvals", 6);
  fails("root", "grep -r planted-for-root /var/lib", 1);
}

TEST_F(IsolatedSetUp, WritesAHardenedServiceThatItsSocketStarts) {
  if (find_program("systemd-socket-activate").empty()) GTEST_SKIP() << "systemd is not installed";
  // Nothing here can be systemd itself, so its part is played: the socket is made as its unit says.
  ok("root", R"(mkdir -p /run/systemd/system /run/sshgate
      printf '#!/bin/sh\necho "$*" >> /run/asked\n' > /run/systemctl; chmod +x /run/systemctl
      mount --bind /run/systemctl $(PATH=/usr/bin:/bin command -v systemctl))");
  isolate();
  EXPECT_THAT(ok("root", "cat /run/asked"), HasSubstr("enable --now sshgate.socket"));
  EXPECT_THAT(fails("agent1", "sshgate hosts", 2), HasSubstr("systemctl start sshgate.socket"));
  EXPECT_THAT(ok("root", R"(cd /etc/systemd/system
      systemd-analyze verify --man=no ./sshgate.socket ./sshgate.service 2>&1)"),
              Not(HasSubstr("sshgate")));
  ok("root",
     "systemd-analyze security --offline=yes --threshold=15 "
     "/etc/systemd/system/sshgate.service");
  EXPECT_THAT(ok("root", "grep ^ReadOnlyPaths= /etc/systemd/system/sshgate.service"),
              AllOf(HasSubstr("/run "), HasSubstr("/dev/shm")));

  Child manager{invocation("root", R"(cd /etc/systemd/system; of() { sed -n "s/^$1=//p" sshgate.*; }
      exec systemd-socket-activate -l $(of ListenStream) -E ASAN_OPTIONS setpriv --no-new-privs \
        --reuid $(of User) --regid $(of User) --clear-groups $(of ExecStart) 2>&1)")};
  manager.read_through("Listening");
  ok("root", "chmod $(sed -n s/^SocketMode=//p /etc/systemd/system/sshgate.socket) /run/sshgate/*");
  EXPECT_EQ(ok("agent1", "sshgate run web -- id -un"), "deploy\n");
  EXPECT_THAT(
      ok("root", "echo >> /etc/systemd/system/sshgate.service; sshgate init --isolated 2>&1"),
      HasSubstr("systemctl restart sshgate"));
  ok("root", "SUDO_USER=admin1 sshgate init --isolated --undo");
  EXPECT_THAT(ok("root", "cat /run/asked"),
              AllOf(HasSubstr("disable --now sshgate.socket"), HasSubstr("reset-failed")));
  EXPECT_EQ(manager.finish().exit_code, 0);
}

TEST_F(IsolatedSetUp, StartsFromNothingAndKeepsItsOwnCopyOfAnOperatorsKey) {
  ok("admin1", "rm -r .sshgate; echo a-long-passphrase > pass");
  ok("root",
     "sshgate init --isolated --operators admin1 --agents agent1 --passphrase-file ~admin1/pass");
  ok("admin1", fmt::format(R"(set -e; sshgate() {{ command sshgate --passphrase-file pass "$@"; }}
      sshgate host add web --addr 127.0.0.1 --port {} --user deploy --identity-file .ssh/deploy
      rm -r .ssh; sshgate host trust web --fingerprint {}; sshgate doctor)",
                           accounts->sshd().port(), accounts->sshd().fingerprint()));
  EXPECT_EQ(ok("agent1", "sshgate run web -- id -un"), "deploy\n");
  const std::string id = id_of("agent1", "run web -- touch made");
  EXPECT_THAT(fails("admin1", "sshgate approve " + id, 6), HasSubstr("--passphrase-file"));
  // Knowing it is not enough, and an agent's guesses do not slow the operator down.
  for (const char* guess : {"wrong-one", "wrong-two", "wrong-three", "a-long-passphrase"}) {
    EXPECT_THAT(fails("agent1",
                      fmt::format("sshgate approve {} --passphrase-file <(echo {})", id, guess), 6),
                HasSubstr("not in the group"));
  }
  ok("admin1", "sshgate approve --passphrase-file pass " + id);
}

}  // namespace
}  // namespace sshgate::test
