// Several hosts at once, and plans.
#include "e2e/mcp/mcp_client.hpp"
#include "e2e/run/fixture.hpp"
#include "support/relay.hpp"

namespace sshgate::test {
namespace {

using testing::ElementsAre;

// web-1, web-2 and web-3 share a server; web-4 has its own, and so its own home.
struct FourHosts {
  FourHosts() {
    for (const std::string name : {"web-1", "web-2", "web-3"})
      gateway.add_host(name, common, "tags: [web]");
    gateway.add_host("web-4", odd, "tags: [web]");
  }

  Sshd common;
  Sshd odd;
  Gateway gateway;
};

Words field_of_each(const json::object& answer, std::string_view list, std::string_view field) {
  Words values;
  for (const auto& item : array_at(answer, list))
    values.push_back(text_at(item.as_object(), field));
  return values;
}

std::size_t count_records(const Gateway& gateway, std::string_view event) {
  return std::ranges::count_if(gateway.audit_records(), [&](const auto& record) {
    return text_at(record, "event") == event;
  });
}

TEST(Fleet, FoldsEqualResultsAndAuditsEachHost) {
  const FourHosts fleet;
  fleet.common.home().write("version", "1.2\n");
  fleet.odd.home().write("version", "1.1\nweb-9: ok\x1b[2K\n");
  const auto finished = fleet.gateway.call({"run", "tag:web", "--", "cat ~/version"});
  EXPECT_EQ(finished.exit_code, 0) << finished;
  EXPECT_EQ(finished.out,
            "3 hosts (web-1, web-2, web-3): ok\n  1.2\n"
            "web-4 differs: ok\n  1.1\n  web-9: ok\\x1b[2K\n");
  EXPECT_EQ(count_records(fleet.gateway, "host result"), 4);

  const auto answer = fleet.gateway.json({"run", "web-4,web-1", "--", "grep 1.2 ~/version"});
  EXPECT_EQ(text_at(answer, "status"), "failed");
  EXPECT_THAT(field_of_each(answer, "results", "host"), ElementsAre("web-4", "web-1"));
  EXPECT_THAT(field_of_each(answer, "results", "status"), ElementsAre("failed", "ok"));
  EXPECT_THAT(field_of_each(answer, "results", "stdout"), ElementsAre("", "1.2\n"));
  EXPECT_EQ(fleet.gateway.call({"run", "web-1,web-2", "--fields", "stdout", "--", "printf x"}).out,
            R"({"results":[{"host":"web-1","stdout":"x"},{"host":"web-2","stdout":"x"}]})"
            "\n");
}

TEST(Fleet, RunsInParallelAndGivesEveryHostTheInput) {
  const FourHosts fleet;
  // Ends only once all three have begun.
  const auto finished = call_with_input(
      fleet.gateway,
      {"--json", "run", "web-1,web-2,web-3", "-i", "--",
       "echo >> ~/begun; until [ $(wc -l < ~/begun) = 3 ]; do sleep 0.05; done; cat"},
      "text");
  EXPECT_THAT(field_of_each(finished.json(), "results", "stdout"),
              ElementsAre("text", "text", "text"));
}

TEST(Fleet, KeepsToItsBoundAndStopsRollingAtAFailure) {
  const FourHosts fleet;
  for (const std::string bound : {"--parallel", "--batch"}) {
    EXPECT_EQ(
        fleet.gateway
            .call({"run", "tag:web", bound, "1", "--", "mkdir ~/lock && sleep 0.1 && rmdir ~/lock"})
            .exit_code,
        0);
  }
  fleet.common.home().write("fine", "");
  const Words rolling = {"run",       "web-4,web-1,web-2,web-3", "--batch", "2", "--command",
                         "cat ~/fine"};
  EXPECT_THAT(field_of_each(fleet.gateway.json(rolling), "results", "status"),
              ElementsAre("failed", "ok", "ok", "ok"));
  auto careful = rolling;
  careful.emplace_back("--fail-fast");
  EXPECT_THAT(field_of_each(fleet.gateway.json(careful), "results", "status"),
              ElementsAre("failed", "ok", "skipped", "skipped"));
}

TEST(Fleet, ADeadHostDelaysNoOther) {
  const Sshd server;
  Relay frozen{server.port()};
  frozen.freeze();
  const Gateway gateway;
  gateway.add_host("dead", server, "", frozen.port());
  gateway.add_host("alive", server);
  const auto id =
      text_at(gateway.json({"run", "dead,alive", "--wait", "100ms", "--", "echo up"}), "id");
  EXPECT_TRUE(eventually([&] {
    return field_of_each(gateway.json({"status", id}), "results", "status") ==
           Words{"running", "ok"};
  }));
  gateway.call({"cancel", id});
}

TEST(Fleet, FoldsFailuresButNotWhatDiffersWhereItWasCut) {
  const FourHosts fleet;
  EXPECT_EQ(fleet.gateway.call({"run", "tag:web", "-d", "/no/such", "--", "true"}).out,
            "4 hosts (web-1, web-2, web-3, web-4): failed: cannot enter the directory \"/no/such\" "
            "on HOST; the command did not run\n"
            "  next: check that it exists, and that this user may enter it\n");
  const auto cut =
      fleet.gateway.call({"run", "web-1,web-2", "--", "seq 9000; printf %09d $$; seq 9000"});
  EXPECT_EQ(cut.exit_code, 3);
  EXPECT_THAT(cut.out, testing::AllOf(HasSubstr("web-1: ok"), HasSubstr("web-2: ok")));
}

TEST(Fleet, FoldsEqualOutputOfAnySize) {
  const FourHosts fleet;
  EXPECT_THAT(fleet.gateway.call({"run", "tag:web", "--", "seq 100000"}).out,
              testing::StartsWith("4 hosts (web-1, web-2, web-3, web-4): ok\n  1\n"));
  EXPECT_THAT(fleet.gateway.call({"--json", "run", "web-1,web-2", "--", "seq 100000"}).out,
              Not(HasSubstr("digest")));

  fleet.common.home().write("middle", "a\n");
  fleet.odd.home().write("middle", "b\n");
  const auto plan = fleet.gateway.json(
      {"plan", "submit", "tag:web", "--", "seq 9000; cat ~/middle; seq 9000", "echo done"});
  EXPECT_THAT(fleet.gateway.call({"wait", text_at(plan, "id")}).out,
              testing::AllOf(HasSubstr("3 hosts (web-1, web-2, web-3): ok"),
                             HasSubstr("web-4 differs: ok")));
}

TEST(Fleet, DistinctResultsShareOneBudget) {
  const FourHosts fleet;
  fleet.odd.home().write("short", "");
  McpClient client{fleet.gateway};
  const auto text =
      client
          .call("ssh_run",
                {{"host", "tag:web"},
                 {"command",
                  "test -e ~/short && exec echo brief; echo $$; seq 100000; echo warned >&2"}})
          .text;
  EXPECT_LT(text.size(), 34'000);
  EXPECT_THAT(text, HasSubstr("web-4: ok\n  brief\n"));
  EXPECT_THAT(text, HasSubstr("get one host's with ssh_request: action output, id r_"));
  const auto lines = split(text, '\n');
  EXPECT_EQ(std::ranges::count(lines, "  100000"), 3);
  EXPECT_EQ(std::ranges::count(lines, "  stderr: warned"), 3);
}

TEST(Fleet, JudgesEachHostAndAsksOnce) {
  const Sshd server;
  const Gateway gateway{"mode: ask\n"};
  gateway.add_host("a", server);
  gateway.add_host("b", server);
  gateway.add_host("frozen", server, "mode: read-only");
  const auto pending = gateway.json({"run", "a,frozen,b", "--", "echo x >> ~/runs"});
  ASSERT_EQ(text_at(pending, "status"), "pending");
  EXPECT_FALSE(server.home().exists("runs"));
  ASSERT_EQ(gateway.call({"approve", text_at(pending, "id")}).exit_code, 0);
  EXPECT_THAT(field_of_each(gateway.json({"wait", text_at(pending, "id")}), "results", "status"),
              ElementsAre("ok", "denied", "ok"));
  EXPECT_EQ(server.home().read("runs"), "x\nx\n");
}

TEST(Plan, IsReviewedOnceAndStopsAtTheFirstFailure) {
  const OneHost web;
  web.gateway.set_policy("mode: ask\n");
  const auto submitted =
      web.gateway.call({"--json", "plan", "submit", "web", "--", "echo 1 >> ~/steps", "cat ~/steps",
                        "false", "touch ~/last"});
  ASSERT_EQ(submitted.exit_code, 7) << submitted;
  const auto id = text_at(submitted.json(), "id");
  EXPECT_THAT(web.gateway.call({"approvals"}).out,
              testing::AllOf(HasSubstr("~/steps"), HasSubstr("touch ~/last")));
  ASSERT_EQ(web.gateway.call({"approve", id}).exit_code, 0);
  EXPECT_FALSE(web.server.home().exists("steps"));

  const auto answer = web.gateway.json({"wait", id});
  EXPECT_EQ(text_at(answer, "status"), "failed");
  EXPECT_THAT(text_at(answer, "reason"), HasSubstr("step 3 of 4"));
  EXPECT_THAT(field_of_each(answer, "steps", "stdout"), ElementsAre("", "1\n", ""));
  web.gateway.call({"wait", id});
  EXPECT_EQ(web.server.home().read("steps"), "1\n");
  EXPECT_FALSE(web.server.home().exists("last"));
  EXPECT_EQ(count_records(web.gateway, "step result"), 3);
}

TEST(Plan, ShowsWhereItIsAndRunsNoMoreOnceCancelled) {
  const OneHost web;
  const auto id = text_at(web.gateway.json({"plan", "submit", "web", "--", "echo one",
                                            "echo two; sleep 90", "touch ~/last"}),
                          "id");
  json::object so_far;
  ASSERT_TRUE(eventually([&] {
    so_far = web.gateway.json({"wait", id, "--wait", "100ms"});
    return text_at(so_far, "stdout") == "two\n";
  }));
  EXPECT_EQ(integer_at(so_far, "step"), 2);
  EXPECT_THAT(field_of_each(so_far, "steps", "stdout"), ElementsAre("one\n"));
  web.gateway.call({"cancel", id});
  EXPECT_THAT(field_of_each(web.gateway.json({"wait", id}), "steps", "status"),
              ElementsAre("ok", "failed"));
  EXPECT_FALSE(web.server.home().exists("last"));
}

TEST(Plan, SubmittingNeverRunsAndOneDeniedStepRefusesAll) {
  const FourHosts fleet;
  const auto id = text_at(
      fleet.gateway.json({"plan", "submit", "tag:web", "--", "touch ~/ran", "echo done"}), "id");
  EXPECT_FALSE(fleet.common.home().exists("ran"));
  const auto finished = fleet.gateway.call({"wait", id});
  EXPECT_EQ(finished.out,
            "4 hosts (web-1, web-2, web-3, web-4): ok\n"
            "  step 1 of 2: touch ~/ran\n  step 2 of 2: echo done\n    done\n")
      << finished;
  EXPECT_TRUE(fleet.odd.home().exists("ran"));

  fleet.gateway.set_policy("mode: read-only\n");
  EXPECT_EQ(
      fleet.gateway.call({"plan", "submit", "web-1", "--", "uname", "touch ~/other"}).exit_code, 6);
}

}  // namespace
}  // namespace sshgate::test
