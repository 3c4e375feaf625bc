// Timeouts, cancelling, and links or runners that fail.
#include <csignal>

#include "e2e/run/fixture.hpp"
#include "support/relay.hpp"

namespace sshgate::test {
namespace {

// Each line prints the id of a process that would outlive it. All run at once, to save time.
void expect_timeouts_stop(const OneHost& web, const std::vector<std::string>& lines,
                          Words options = {}) {
  ASSERT_EQ(web.run("true").exit_code, 0);
  options.insert(options.end(), {"--json", "--timeout", "4s"});
  std::vector<std::unique_ptr<Child>> calls;
  calls.reserve(lines.size());
  for (const auto& line : lines)
    calls.push_back(std::make_unique<Child>(web.gateway.invocation(web.words(line, options))));
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const auto finished = calls[index]->finish();
    const auto answer = finished.json();
    EXPECT_EQ(finished.exit_code, 8) << lines[index] << finished;
    EXPECT_EQ(text_at(answer, "status"), "timeout");
    EXPECT_TRUE(flag_at(answer, "stop_confirmed")) << lines[index] << finished;
    EXPECT_FALSE(is_running(text_at(answer, "stdout"))) << lines[index];
  }
}

TEST(Stopping, ATimeoutEndsAllThatTheCommandStarted) {
  const OneHost web;
  expect_timeouts_stop(
      web, {"sleep 90 & echo $!; wait", "trap '' TERM; sleep 90 & echo $!; wait",
            "sh -c 'echo $$; exec sleep 90' | cat",
            "timeout 90 sh -c 'echo $$; exec sleep 90'; true", "setsid sleep 90 & echo $!; wait",
            "echo $$; trap 'touch ~/tidied; exit' TERM; kill -STOP $$"});
  EXPECT_TRUE(web.server.home().exists("tidied"));
}

TEST(Stopping, OnATerminal) {
  expect_timeouts_stop(OneHost{}, {"trap '' TERM HUP; sleep 90 & echo $!; wait"}, {"--pty"});
}

TEST(Stopping, OnDropbear) {
  expect_timeouts_stop(OneHost{{.dropbear = true}}, {"trap '' TERM; sleep 90 & echo $!; wait"});
}

TEST(Stopping, AtTheServersChannelLimit) {
  expect_timeouts_stop(OneHost{{.config = "MaxSessions 1\n"}}, {"sleep 90 & echo $!; wait"});
}

TEST(Stopping, SaysSoWhenItCannotConfirm) {
  const OneHost web{{}, "shell: none"};
  ASSERT_EQ(web.run("true").exit_code, 0);
  const auto answer = web.json("sleep 6", {"--timeout", "3s"});
  EXPECT_EQ(text_at(answer, "status"), "timeout");
  EXPECT_THAT(text_at(answer, "reason"), HasSubstr("unconfirmed"));
}

TEST(Stopping, ControlCStopsTheCommand) {
  const OneHost web;
  Child call{web.gateway.invocation(web.words("sleep 90 & echo $!; wait"))};
  const auto pid = call.read_through("\n");
  call.signal(SIGINT);
  EXPECT_THAT(call.finish().err, HasSubstr("the command was stopped"));
  EXPECT_FALSE(is_running(pid));
}

TEST(Stopping, ASlowCommandGoesOnAsAJobUntilCancelled) {
  const OneHost web;
  const auto id = text_at(web.json("sleep 90 & echo $!; wait", {"--wait", "100ms"}), "id");
  json::object so_far;
  ASSERT_TRUE(eventually([&] {
    so_far = web.gateway.json({"status", id});
    return !text_at(so_far, "stdout").empty();
  }));
  EXPECT_EQ(text_at(so_far, "status"), "running");
  EXPECT_TRUE(is_running(text_at(so_far, "stdout")));
  web.gateway.call({"cancel", id});
  EXPECT_TRUE(eventually([&] { return !is_running(text_at(so_far, "stdout")); }));
}

TEST(Stopping, HeldPipesDoNotHoldTheCall) {
  const OneHost web;
  for (const std::string holder : {"sleep 90", "while echo more >&2; do sleep 0.05; done"}) {
    const auto finished = web.run(holder + " & echo $!");
    EXPECT_EQ(finished.exit_code, 0);
    EXPECT_THAT(finished.err, HasSubstr("still holds"));
    if (is_running(finished.out)) ::kill(std::stoi(finished.out), SIGKILL);
  }
}

TEST(Links, ALostLinkIsUnknownAndNeverRunsTwice) {
  const Sshd server;
  Relay relay{server.port()};
  const Gateway gateway;
  gateway.add_host("web", server, "", relay.port());
  Child call{gateway.invocation(OneHost::words("echo once | tee -a ~/runs; sleep 5"))};
  call.read_through("once\n");
  relay.cut();
  const auto finished = call.finish();
  EXPECT_EQ(finished.exit_code, 4) << finished;
  EXPECT_EQ(gateway.call(OneHost::words("cat ~/runs")).out, "once\n");
}

TEST(Links, ALineCutShortByTheLinkRunsNothing) {
  const Sshd server;
  Relay relay{server.port()};
  const Gateway gateway;
  gateway.add_host("web", server, "", relay.port());
  ASSERT_EQ(gateway.call(OneHost::words("true")).exit_code, 0);
  gateway.workspace().write(
      "script.sh", "echo began >> ~/ran\n" + std::string(400'000, '#') + "\necho ended >> ~/ran\n");
  relay.cut_after(200'000);
  const auto finished = gateway.call({"run", "web", "--command-file", "script.sh"});
  // If its end had not yet left when the link went, it is sent again whole.
  const bool sent_again = finished.exit_code == 0;
  EXPECT_TRUE(sent_again || finished.exit_code == 4) << finished;
  EXPECT_EQ(gateway.call(OneHost::words("sleep 0.5; cat ~/ran")).out,
            sent_again ? "began\nended\n" : "");
  EXPECT_GE(relay.connections_accepted(), 2) << "the link was never cut";
}

TEST(Links, ARestartOrADeadSpareCostsOnlyTime) {
  OneHost web;
  ASSERT_EQ(web.run("uname").exit_code, 0);
  web.server.stop();
  web.server.start();
  EXPECT_EQ(web.run("echo again").out, "again\n");

  // bash gives up reading after TMOUT seconds, so these spares die while they wait.
  ASSERT_EQ(web.run("echo 'TMOUT=2; trap \"touch ~/died\" EXIT' > ~/.bashrc").exit_code, 0);
  ASSERT_TRUE(eventually([&] { return web.server.home().exists("died"); }));
  EXPECT_EQ(web.run("echo again").out, "again\n");
}

TEST(Links, ManyCallsAtOnceAllSucceed) {
  const OneHost web{{.config = "MaxSessions 2\n"}};
  std::vector<std::unique_ptr<Child>> calls;
  calls.reserve(12);
  for (int index = 0; index < 12; ++index) {
    calls.push_back(std::make_unique<Child>(
        web.gateway.invocation(web.words("echo " + std::to_string(index)))));
  }
  for (int index = 0; index < 12; ++index)
    EXPECT_EQ(calls[index]->finish().out, std::to_string(index) + "\n");
  EXPECT_EQ(web.run("echo fresh", {"--no-cache"}).out, "fresh\n");
}

}  // namespace
}  // namespace sshgate::test
