// run --detach, through lost links, dead daemons and dead hosts.
#include <csignal>
#include <filesystem>
#include <list>

#include "e2e/jobs/site.hpp"
#include "support/accounts.hpp"
#include "support/relay.hpp"

namespace sshgate::test {
namespace {

namespace fs = std::filesystem;

TEST(Detach, OutlivesTheLinkAndTheDaemonAndRunsOnce) {
  Site site;
  Relay relay{site.server.port()};
  site.gateway.add_host("far", site.server, "", relay.port());
  const auto started =
      site.gateway.call({"run", "far", "--detach", "-d", "/etc", "--env", "A=it's", "--",
                         "echo ran >> ~/runs; echo $PWD $A; " + after_file("go") +
                             "echo late; echo err >&2; exit 7"});
  ASSERT_EQ(started.exit_code, 8) << started;
  const std::string id{trim(started.out)};
  EXPECT_TRUE(has(site.wait(id, {"--until", "etc"}), {{"stdout", "/etc it's\n"}}));
  EXPECT_EQ(fs::status(site.spool(id)).permissions(), fs::perms::owner_all);

  relay.cut();
  site.gateway.stop_daemon(SIGKILL);
  EXPECT_THAT(site.gateway.call({"jobs"}).out, testing::ContainsRegex(id + " +detached"));
  EXPECT_TRUE(has(site.gateway.json({"status", id}), {{"status", "running"}}));
  site.gateway.stop_daemon(SIGKILL);
  EXPECT_EQ(site.gateway.call({"output", id}).out, "/etc it's\n");
  site.gateway.stop_daemon(SIGKILL);
  site.release("go");
  EXPECT_TRUE(
      has(site.wait(id),
          {{"status", "failed"}, {"exit_code", 7}, {"stdout", "late\n"}, {"stderr", "err\n"}}));

  EXPECT_EQ(site.server.home().read("runs"), "ran\n");
  EXPECT_FALSE(fs::exists(site.spool(id)));
  EXPECT_THAT(site.gateway.call({"jobs"}).out, Not(HasSubstr(id)));
  EXPECT_TRUE(has(site.gateway.json({"status", id}), {{"stdout", "/etc it's\nlate\n"}}));
  EXPECT_EQ(site.gateway.call({"output", id, "--grep", "late"}).out, "2:late\n");
  EXPECT_EQ(site.audited(id, "result", "status"), (Words{"running", "failed"}));
}

TEST(Detach, IsNeverReportedDoneWhenItVanishedOrCannotBeSeen) {
  Site site;
  const auto id = site.detach("echo before; " + after_file("never"));
  ASSERT_TRUE(has(site.wait(id, {"--until", "before"}), {{"matched", true}}));
  const auto group = std::stoi(*os::read_file(site.spool(id) + "/pid", 200));

  site.server.stop();
  EXPECT_TRUE(has(site.gateway.json({"status", id}), {{"status", "unknown"}}));
  EXPECT_THAT(site.gateway.call({"jobs"}).out, HasSubstr(id)) << "it is kept for later";
  EXPECT_THAT(site.gateway.call({"output", id}).err, HasSubstr("cannot be looked at"));
  ASSERT_EQ(::kill(-group, SIGKILL), 0);
  // After a restart, some other process may have its number.
  ASSERT_TRUE(os::write_atomically(site.spool(id) + "/pid", std::to_string(::getpid()) + " 1:b\n"));
  site.server.start();
  const auto answer = site.wait(id);
  EXPECT_TRUE(has(answer, {{"status", "unknown"}, {"exit_code", nullptr}}));
  EXPECT_THAT(text_at(answer, "reason"), HasSubstr("left no exit status"));
}

TEST(Detach, IsStoppedWholeByCancelAndByItsTimeout) {
  const Site site;
  const std::string line = "trap 'echo last words; exit' TERM; sleep 600 & echo $!; wait";
  const auto id = site.detach(line);
  const auto child = text_at(site.wait(id, {"--until", "[0-9]$"}), "stdout");
  site.gateway.stop_daemon(SIGKILL);
  EXPECT_TRUE(has(site.gateway.json({"cancel", id}), {{"status", "ok"}, {"cancelled", true}}));
  EXPECT_FALSE(is_running(child));
  EXPECT_TRUE(has(site.wait(id), {{"status", "failed"}, {"stdout", "last words\n"}}));
  EXPECT_FALSE(fs::exists(site.spool(id)));

  const auto late = site.wait(site.detach("sleep 600 & echo $!; wait", {"--timeout", "3s"}));
  EXPECT_TRUE(has(late, {{"status", "timeout"}, {"stop_confirmed", true}}));
  EXPECT_FALSE(is_running(text_at(late, "stdout")));

  const auto done = site.detach("true");
  ASSERT_TRUE(eventually([&] { return fs::exists(site.spool(done) + "/exit.0"); }));
  EXPECT_TRUE(has(site.gateway.json({"cancel", done}), {{"cancelled", false}, {"outcome", "ok"}}));
}

TEST(Detach, KeepsSecretsOutOfArgvAndMasksThemAcrossCollections) {
  const Site site;
  site.store_secret("made-up-value-77");
  const auto id = text_at(site.json("printf 'is %.8s' \"$PW\"; cat /proc/[0-9]*/cmdline > ~/ps; " +
                                        after_file("go") + "echo \"${PW#made-up-}\" # unseen$$text",
                                    {"--detach", "--secret", "PW=db"}),
                          "id");
  ASSERT_EQ(site.gateway.call({"approve", id}).exit_code, 0);
  ASSERT_TRUE(has(site.wait(id), {{"status", "running"}, {"detached", true}}));
  EXPECT_TRUE(has(site.wait(id, {"--until", "is"}), {{"stdout", "is "}}));
  site.gateway.stop_daemon(SIGKILL);
  EXPECT_TRUE(has(site.gateway.json({"status", id}), {{"stdout", "is "}}));
  site.release("go");
  EXPECT_TRUE(has(site.wait(id), {{"status", "ok"}, {"stdout", "«REDACTED»\n"}}));
  const auto listed = site.server.home().read("ps");
  EXPECT_TRUE(contains(listed, id));
  EXPECT_FALSE(contains(listed, "made-up-value-77") || contains(listed, "unseen$$text"));
}

TEST(Detach, EndsWithItsShellAndIsAuditedOnceHoweverManyWait) {
  const Site site;
  site.server.home().write(".local", "a file, so the spool must go elsewhere");
  const auto id = site.detach("sleep 120 & echo $!; " + after_file("go"));
  EXPECT_TRUE(fs::exists("/var/tmp/sshgate-job-" + id));
  std::list<Child> waiters;
  for (const auto* session : {"a", "b", "c"}) {
    waiters.emplace_back(site.gateway.invocation({"wait", id, "--session", session}));
  }
  std::string child;
  for (auto& waiter : waiters) child = waiter.read_through("\n");
  site.release("go");
  for (auto& waiter : waiters) {
    const auto finished = waiter.finish();
    EXPECT_EQ(finished.exit_code, 0) << finished;
    EXPECT_EQ(finished.out, "");
  }
  EXPECT_EQ(site.audited(id, "result", "status"), (Words{"running", "ok"}));
  EXPECT_FALSE(fs::exists("/var/tmp/sshgate-job-" + id));
  ASSERT_TRUE(is_running(child));
  ::kill(std::stoi(child), SIGKILL);
}

TEST(Detach, KeepsTheHeadAndTheEndOfEndlessOutput) {
  const Site site;
  const auto id = site.detach("echo first; yes " + std::string(200, '.') +
                              " | head -c 100000000; echo; echo last; touch ~/done");
  ASSERT_TRUE(eventually([&] { return site.server.home().exists("done"); }));
  std::uintmax_t size = 0;
  for (const auto& file : fs::directory_iterator{site.spool(id)}) {
    std::error_code gone;
    if (const auto one = file.file_size(gone); !gone) size += one;
  }
  EXPECT_LT(size, std::uintmax_t{41} << 20U);
  const auto answer = site.wait(id);
  EXPECT_TRUE(has(answer, {{"status", "ok"}, {"truncated", true}}));
  EXPECT_GT(integer_at(answer, "gone_bytes"), 50'000'000);
  EXPECT_THAT(text_at(answer, "stdout"), testing::StartsWith("first\n"));
  EXPECT_THAT(text_at(answer, "stdout"), testing::EndsWith("\nlast\n"));
}

TEST(Detach, RefusesWhatItCannotDoAndLeavesNothingBehind) {
  const Site site;
  site.gateway.add_host("bare", site.server, "shell: none");
  for (auto words : {Words{"web", "--pty"}, {"web", "--input", "a"}, {"bare"}, {"web,bare"}}) {
    words.insert(words.begin(), {"run", "--detach"});
    words.insert(words.end(), {"--", "touch ~/ran"});
    EXPECT_THAT(site.gateway.call(words).err, HasSubstr("--detach")) << words[2];
  }
  EXPECT_THAT(site.run("touch ~/ran", {"--detach", "-d", "/missing"}).err,
              HasSubstr("did not run"));
  EXPECT_FALSE(site.server.home().exists("ran"));
  EXPECT_TRUE(fs::is_empty(site.spool("")));
  EXPECT_TRUE(array_at(site.gateway.json({"jobs"}), "jobs").empty());
}

TEST(Detach, RunsElevatedWithItsSpoolOutOfTheLoginUsersReach) {
  SKIP_WITHOUT_ACCOUNTS();
  const Accounts accounts{
      {.accounts = {{.name = "asked", .password = "made up"},
                    {.name = "relayed", .password = "made up"}},
       .root_password = "made up",
       .sudoers =
           "asked ALL=(ALL) ALL\nDefaults:relayed requiretty, use_pty\nrelayed ALL=(ALL) ALL\n"}};
  Gateway gateway;
  gateway.environment["STORED"] = "made up";
  for (const std::string host : {"asked", "relayed"}) {
    accounts.add_host(gateway, host, host,
                      "allow_sudo: true, sudo_password: 'env:STORED', su_password: 'env:STORED'");
    const auto id = text_at(
        gateway.json({"run", host, "--sudo", "--detach", "--", "sleep 0.3; id -u; sleep 600"}),
        "id");
    gateway.stop_daemon(SIGKILL);
    EXPECT_TRUE(has(gateway.json({"wait", id, "--until", "0"}), {{"stdout", "0\n"}})) << host;
    EXPECT_EQ(accounts.as_root("stat -c '%u %a' " + accounts.home_of("root") +
                               "/.local/state/sshgate/jobs/" + id),
              "0 700\n");
    EXPECT_TRUE(has(gateway.json({"cancel", id}), {{"status", "ok"}, {"cancelled", true}})) << host;

    const auto by_su =
        text_at(gateway.json({"run", host, "--su", "--detach", "--", "id -u"}), "id");
    EXPECT_TRUE(has(gateway.json({"wait", by_su}), {{"status", "ok"}, {"stdout", "0\n"}})) << host;

    const auto shell = text_at(gateway.json({"shell", "open", host, "--sudo"}), "shell");
    EXPECT_TRUE(has(gateway.json({"shell", "send", shell, "--", "id -u"}), {{"stdout", "0\n"}}));
    EXPECT_TRUE(has(gateway.json({"shell", "send", shell, "--", "read -p 'Sure? ' a"}),
                    {{"state", "waiting"}}));
    EXPECT_TRUE(has(gateway.json({"shell", "send", shell, "--interrupt"}), {{"exit_code", 130}}));
  }
}

}  // namespace
}  // namespace sshgate::test
