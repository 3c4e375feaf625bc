// wait: only what is new, and for a line or a port.
#include <sys/socket.h>

#include <csignal>

#include "e2e/jobs/site.hpp"
#include "support/accounts.hpp"

namespace sshgate::test {
namespace {

TEST(Wait, GivesEachPartOfTheOutputOnce) {
  const Site site;
  for (const bool detached : {false, true}) {
    const std::string step = detached ? "detached" : "attached";
    const auto line = "echo one; echo oops >&2; " + after_file(step + "1") +
                      "echo two; echo three; " + after_file(step + "2") + "echo four; exit 3";
    auto first = site.json(line, detached ? Words{"--detach"} : Words{"--wait", "1s"});
    const auto id = text_at(first, "id");
    std::string out = text_at(first, "stdout");
    std::string err = text_at(first, "stderr");
    const auto hear = [&](json::object answer) {
      out += text_at(answer, "stdout");
      err += text_at(answer, "stderr");
      return answer;
    };
    EXPECT_TRUE(has(hear(site.gateway.json({"wait", id, "--until", "two", "--wait", "300ms"})),
                    {{"status", "running"}, {"matched", false}}));
    site.release(step + "1");
    EXPECT_TRUE(has(hear(site.wait(id, {"--until", "^t.o$"})),
                    {{"status", "ok"}, {"match", "two"}, {"running", true}}));
    EXPECT_EQ(out, "one\ntwo\n");

    Child plain{site.gateway.invocation({"wait", id})};
    EXPECT_EQ(plain.read_through("three\n"), "three\n") << "it streams before the end";
    site.release(step + "2");
    const auto finished = plain.finish();
    EXPECT_EQ(finished.out, "four\n");
    EXPECT_EQ(finished.exit_code, 1);
    EXPECT_EQ(err, "oops\n");

    EXPECT_TRUE(has(site.wait(id), {{"exit_code", 3}, {"stdout", ""}}));
    EXPECT_TRUE(
        has(site.wait(id, {"--session", "other"}), {{"stdout", "one\ntwo\nthree\nfour\n"}}));
  }
}

TEST(Wait, MatchesOnlyRedactedOutput) {
  const Site site;
  site.store_secret("made-up-value-77");
  const auto id = site.detach("echo key made-up-value-77");
  EXPECT_TRUE(has(site.wait(id, {"--until", "made-up"}),
                  {{"status", "failed"}, {"matched", false}, {"stdout", "key «REDACTED»\n"}}));
  for (const auto& bad : {Words{"--until", "("},
                          {"--port", "0"},
                          {"--port", "65536"},
                          {"--port", "1", "--until", "a"}}) {
    EXPECT_TRUE(has(site.wait(id, bad), {{"status", "invalid"}}));
  }
}

// Listens until the test ends, and fails if anything connects.
std::string serving(const std::string& port) {
  return "perl -MIO::Socket -MIO::Select -e '$s = IO::Socket::INET->new(Listen => 1, ReuseAddr => "
         "1,"
         " LocalAddr => q(127.0.0.1:" +
         port +
         ")) or die;"
         " IO::Select->new($s)->can_read(0.05) and die while -d $ENV{HOME}'";
}

json::object glance_at(const Site& site, const std::string& id, const std::string& port) {
  return site.gateway.json({"wait", id, "--port", port, "--wait", "300ms"});
}

TEST(Wait, SeesAPortOpenWithoutConnectingToIt) {
  const Site site;
  const auto reserved = reserve_port();
  const auto port = std::to_string(reserved.port);
  const auto id =
      site.detach(after_file("listen") + serving(port) + " & " + after_file("end") + "exit 1");
  EXPECT_TRUE(has(glance_at(site, id, port), {{"status", "running"}, {"listening", false}}));
  site.release("listen");
  EXPECT_TRUE(has(site.wait(id, {"--port", port}), {{"status", "ok"}, {"listening", true}}));
  site.gateway.stop_daemon(SIGTERM);
  const auto again = site.wait(id, {"--port", port});
  EXPECT_TRUE(has(again, {{"status", "ok"}, {"listening", true}}));
  EXPECT_THAT(to_json(again), testing::Not(testing::HasSubstr("is a service")));
  EXPECT_THAT(site.audited(id, "preview", "text"),
              testing::Contains("looks for a listener on port " + port));
  site.release("end");
  const auto closed = reserve_port();
  EXPECT_TRUE(has(site.wait(id, {"--port", std::to_string(closed.port)}),
                  {{"status", "failed"}, {"exit_code", 1}, {"listening", false}}));
}

TEST(Wait, APortThatAnotherOpenedIsNotReady) {
  const Site site;
  const Listener ports[] = {listen_on_loopback(), reserve_port(), reserve_port(), reserve_port()};
  const auto port = [&](std::size_t at) { return std::to_string(ports[at].port); };
  const auto detached = site.detach(after_file("end"));
  const auto attached =
      text_at(site.json("touch ~/a; " + after_file("end"), {"--wait", "0"}), "id");
  const auto ended = text_at(site.json("touch ~/b"), "id");

  ASSERT_EQ(::listen(ports[1].socket.get(), 1), 0);
  for (const auto& rival :
       {std::pair{site.detach(serving(port(2))), port(2)},
        {text_at(site.json(serving(port(3)) + " >/dev/null 2>&1 &"), "id"), port(3)}}) {
    EXPECT_TRUE(has(site.wait(rival.first, {"--port", rival.second}), {{"listening", true}}));
  }
  for (const auto& id : {detached, attached, ended}) {
    for (std::size_t at = 0; at < std::size(ports); ++at) {
      const auto answer = glance_at(site, id, port(at));
      EXPECT_TRUE(
          has(answer, {{"status", id == ended ? "failed" : "running"}, {"listening", false}}));
      EXPECT_THAT(to_json(answer), testing::HasSubstr("not known to be this request's")) << at;
    }
  }
  site.release("end");
}

TEST(Wait, ADaemonIsReadyForTheRequestThatStartedItAndForNoLaterOne) {
  const Site site;
  const auto reserved = reserve_port();
  const auto port = std::to_string(reserved.port);
  const auto start = "setsid -f " + serving(port) + " >/dev/null 2>&1; sleep 0.2";
  const auto first = site.wait(text_at(site.json(start), "id"), {"--port", port});
  EXPECT_TRUE(has(first, {{"status", "ok"}, {"listening", true}}));
  EXPECT_THAT(to_json(first), testing::HasSubstr("is a service"));
  EXPECT_TRUE(has(glance_at(site, text_at(site.json(start), "id"), port),
                  {{"status", "failed"}, {"listening", false}}));
}

TEST(Wait, AnotherUsersListenerIsReadyOnlyIfItIsNewOrTheRequestsOwn) {
  SKIP_WITHOUT_ACCOUNTS();
  const Accounts accounts{
      {.accounts = {{.name = "deploy"}}, .sudoers = "deploy ALL=(ALL) NOPASSWD: ALL"}};
  const Site site;
  accounts.add_host(site.gateway, "app", "deploy", "allow_sudo: true");
  const auto start = [&](const std::string& option, const std::string& line) {
    return text_at(site.gateway.json({"run", "app", option, "--", line}), "id");
  };
  const Listener ports[] = {listen_on_loopback(), reserve_port(), reserve_port()};
  const auto port = [&](std::size_t at) { return std::to_string(ports[at].port); };
  const auto idle = start("--detach", "while [ -d ~ ]; do sleep 0.1; done");
  EXPECT_TRUE(has(glance_at(site, idle, port(0)), {{"listening", false}}));
  ASSERT_EQ(::listen(ports[1].socket.get(), 1), 0);
  EXPECT_THAT(to_json(glance_at(site, idle, port(1))), testing::HasSubstr("is a service"));

  const auto elevated = start("--sudo", serving(port(2)) + " >/dev/null 2>&1 & sleep 0.3");
  EXPECT_TRUE(has(site.wait(elevated, {"--port", port(2)}), {{"listening", true}}));
  EXPECT_TRUE(has(glance_at(site, elevated, port(1)), {{"listening", false}}));
  const auto looks_as_root = [&] {
    return std::ranges::count_if(site.gateway.audit_records(), [&](const json::object& record) {
      return text_at(record, "id") == elevated && contains(text_at(record, "text"), "/proc") &&
             texts_at(record, "context") == std::vector<std::string>{"as root"};
    });
  };
  EXPECT_EQ(looks_as_root(), 2);

  site.gateway.set_policy(
      "mode: trusted\nrules: [{match: {path: /proc, access: any}, action: deny}]\n");
  std::ignore = glance_at(site, elevated, port(1));
  EXPECT_EQ(looks_as_root(), 2);
}

}  // namespace
}  // namespace sshgate::test
