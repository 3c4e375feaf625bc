// Local mode: the same verbs on this machine, with no SSH server.

#include <unistd.h>

#include <csignal>

#include <gmock/gmock.h>

#include "support/gateway.hpp"

namespace sshgate::test {
namespace {

class LocalMode : public testing::Test {
 protected:
  void turn_on() const { ASSERT_EQ(gateway.call({"local-mode", "on"}).exit_code, 0); }

  [[nodiscard]] json::object approved(const Gateway::Words& words) const {
    const auto asked = gateway.json(words);
    EXPECT_EQ(text_at(asked, "status"), "pending") << to_json(asked);
    EXPECT_EQ(gateway.call({"approve", text_at(asked, "id")}).exit_code, 0);
    return gateway.json({"wait", text_at(asked, "id")});
  }

  [[nodiscard]] std::string verdict_on(const std::string& line) const {
    return text_at(gateway.json({"policy", "test", "--host", "local", line}), "verdict");
  }

  Gateway gateway{"mode: trusted\n"};
};

TEST_F(LocalMode, IsOffUntilTheOperatorTurnsItOn) {
  const auto refused = gateway.call({"run", "--local", "--", "pwd"});
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_THAT(refused.err, testing::HasSubstr("local mode is off"));
  EXPECT_FALSE(flag_at(gateway.json({"local-mode", "status"}), "enabled"));

  turn_on();
  EXPECT_EQ(text_at(gateway.json({"lm", "status"}), "host"), "local");
  const auto ran = gateway.call({"--local", "run", "--", "pwd"});
  EXPECT_EQ(ran.out, gateway.workspace().path() + '\n');
  EXPECT_THAT(ran.err, testing::HasSubstr("on local (this machine)"));
  EXPECT_EQ(text_at(gateway.json({"test", "local"}), "status"), "ok");
  EXPECT_EQ(text_at(object_at(gateway.audit_records().at(2), "destinations"), "local"),
            "this machine");

  EXPECT_EQ(gateway.call({"local-mode", "off"}).exit_code, 0);
  EXPECT_EQ(gateway.call({"run", "--local", "--", "pwd"}).exit_code, 2);
}

TEST_F(LocalMode, NeverMeansAServerThatIsMerelyNamedLocal) {
  gateway.add_host_entry("local", "addr: 127.0.0.1, port: 1");
  EXPECT_THAT(gateway.call({"run", "--local", "--", "pwd"}).err,
              testing::HasSubstr("local mode is off"));
  EXPECT_THAT(gateway.call({"local-mode", "on"}).err, testing::HasSubstr("--name"));
  ASSERT_EQ(gateway.call({"local-mode", "on", "--name", "laptop"}).exit_code, 0);
  EXPECT_EQ(text_at(gateway.json({"run", "--local", "--", "pwd"}), "host"), "laptop");
}

TEST_F(LocalMode, AsksForAllButReadsAndKeepsKeysOutOfReachEvenWhenTrusted) {
  turn_on();
  const auto& home = gateway.home().path();
  gateway.user_home().write(".ssh/deploy", "a key");
  gateway.workspace().write("notes.txt", "plain\n");
  ASSERT_EQ(::symlink(home.c_str(), gateway.workspace().path("link").c_str()), 0);
  const std::pair<std::string, const char*> cases[] = {
      {"cat notes.txt | wc -l", "allow"},
      {"cat /proc/meminfo", "allow"},
      {"ls -R ~", "allow"},
      {"touch new", "ask"},
      {"cat link/../notes.txt", "ask"},
      {"cat /proc/self/cwd/notes.txt", "ask"},
      {"cat " + home + "/inventory.yaml", "deny"},
      {"cd " + home + " && head inventory.yaml", "deny"},
      {"cat link/inventory.yaml", "deny"},
      {"cat l*/i*", "deny"},
      {"wc -c < link/policy.yaml", "deny"},
      {"echo x >> link/policy.yaml", "deny"},
      {"cp link/inventory.yaml copy", "deny"},
      {"cat ~/.ssh/deploy", "deny"},
      {"cat $HOME/.ssh/deploy", "deny"},
      {"grep -r key ~", "deny"},
  };
  for (const auto& [line, verdict] : cases) EXPECT_EQ(verdict_on(line), verdict) << line;
  EXPECT_EQ(gateway.call({"read", "--local", "link/inventory.yaml"}).exit_code, 6);
  EXPECT_EQ(gateway.call({"--local", "download", home, "copy"}).exit_code, 6);
}

TEST_F(LocalMode, RunsCommandsAsAServerWould) {
  turn_on();
  const auto ended = approved({"run", "--local", "--", "umask; touch x; echo oops >&2; exit 3"});
  EXPECT_EQ(text_at(ended, "stdout"), "0022\n");
  EXPECT_EQ(text_at(ended, "stderr"), "oops\n");
  EXPECT_EQ(integer_at(ended, "exit_code"), 3);

  const std::string large(3'000'000, 'x');
  auto counting = gateway.invocation({"run", "--local", "-i", "--", "cat"});
  counting.input = large;
  EXPECT_TRUE(run_program(counting).out == large);

  EXPECT_THAT(text_at(approved({"run", "--local", "--pty", "--", "tty; touch x"}), "stdout"),
              testing::StartsWith("/dev/"));
  const auto late = gateway.json({"run", "--local", "--timeout", "2s", "--", "sleep 600"});
  EXPECT_EQ(text_at(late, "status"), "timeout");
  EXPECT_TRUE(flag_at(late, "stop_confirmed")) << to_json(late);
  EXPECT_THAT(text_at(gateway.json({"tunnel", "start", "local", "t", "--listen", "0", "--to",
                                    "127.0.0.1:1"}),
                      "reason"),
              testing::HasSubstr("is this machine"));
  EXPECT_THAT(text_at(gateway.json({"run", "--local", "--tunnel", "1", "--", "true"}), "reason"),
              testing::HasSubstr("is this machine"));
}

TEST_F(LocalMode, AnApprovalHoldsOnlyInTheDirectoryThatItShowed) {
  turn_on();
  const Gateway::Words change = {"run", "--local", "--", "touch made"};
  const auto id = text_at(gateway.json(change), "id");
  EXPECT_THAT(gateway.call({"approve", id}).out, testing::HasSubstr(gateway.workspace().path()));
  const Scratch elsewhere;
  auto moved = gateway.invocation(change);
  moved.directory = elsewhere.path();
  EXPECT_EQ(run_program(moved).exit_code, 7);
  EXPECT_EQ(gateway.call(change).exit_code, 0);
  EXPECT_TRUE(gateway.workspace().exists("made"));
  EXPECT_FALSE(elsewhere.exists("made"));
}

TEST_F(LocalMode, ReadsEditsAndCopiesFiles) {
  turn_on();
  gateway.workspace().write("app/app.conf", "workers = 2\n");
  EXPECT_EQ(gateway.call({"read", "--local", "app/app.conf"}).out, "workers = 2\n");
  const auto edited =
      approved({"edit", "--local", "app/app.conf", "--search", "2", "--replace", "4"});
  EXPECT_EQ(gateway.workspace().read("app/app.conf"), "workers = 4\n") << to_json(edited);
  EXPECT_EQ(gateway.call({"undo", text_at(edited, "id")}).exit_code, 0);
  EXPECT_EQ(gateway.workspace().read("app/app.conf"), "workers = 2\n");

  const Scratch target;
  EXPECT_EQ(text_at(approved({"--local", "upload", "app", target.path("copy")}), "status"), "ok");
  EXPECT_EQ(target.read("copy/app.conf"), "workers = 2\n");
}

TEST_F(LocalMode, KeepsShellsAndDetachedJobs) {
  turn_on();
  const auto shell = text_at(gateway.json({"shell", "open", "--local"}), "shell");
  EXPECT_EQ(gateway.call({"shell", "send", shell, "--", "cd /usr"}).exit_code, 0);
  EXPECT_EQ(gateway.call({"shell", "send", shell, "--", "pwd"}).out, "/usr\n");

  const auto job = approved({"run", "--local", "--detach", "--", "touch begun; echo done"});
  gateway.stop_daemon(SIGKILL);
  EXPECT_EQ(text_at(gateway.json({"wait", text_at(job, "id")}), "stdout"), "done\n");
}

}  // namespace
}  // namespace sshgate::test
