// wait: only what is new, and for a line or a port.
#include <sys/socket.h>

#include "e2e/jobs/site.hpp"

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

TEST(Wait, SeesAPortOpenWithoutConnectingToIt) {
  const Site site;
  const auto reserved = reserve_port();
  const auto port = std::to_string(reserved.port);
  const auto id = site.detach(after_file("end") + "exit 1");
  EXPECT_TRUE(has(site.gateway.json({"wait", id, "--port", port, "--wait", "300ms"}),
                  {{"status", "running"}, {"listening", false}}));
  ASSERT_EQ(::listen(reserved.socket.get(), 1), 0);
  EXPECT_TRUE(has(site.wait(id, {"--port", port}), {{"status", "ok"}, {"listening", true}}));
  EXPECT_FALSE(os::wait_readable({reserved.socket.get()}, Clock::now()));
  EXPECT_THAT(site.audited(id, "preview", "text"),
              testing::Contains("looks for a listener on port " + port));
  site.release("end");
  const auto closed = reserve_port();
  EXPECT_TRUE(has(site.wait(id, {"--port", std::to_string(closed.port)}),
                  {{"status", "failed"}, {"exit_code", 1}, {"listening", false}}));
}

}  // namespace
}  // namespace sshgate::test
