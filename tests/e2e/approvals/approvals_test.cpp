#include <csignal>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/text.hpp"
#include "support/gateway.hpp"
#include "support/relay.hpp"

namespace sshgate::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Approvals : public testing::Test {
 protected:
  Approvals() { gateway.add_host("web", server); }

  // Asks for a change that leaves a line in ~/ran each time that it runs.
  static Gateway::Words change(Gateway::Words options = {}) {
    options.insert(options.begin(), {"run", "web"});
    options.insert(options.end(), {"--", "echo once >> ~/ran"});
    return options;
  }

  std::string pending(const Gateway::Words& words) {
    const auto answer = gateway.json(words);
    EXPECT_EQ(text_at(answer, "status"), "pending") << to_json(answer);
    return text_at(answer, "id");
  }

  void approve(const std::string& id, const std::string& scope = "--once") {
    const auto finished = gateway.call({"approve", id, scope});
    ASSERT_EQ(finished.exit_code, 0) << finished;
  }

  [[nodiscard]] std::size_t runs() const {
    return server.home().exists("ran") ? split(server.home().read("ran"), '\n').size() - 1 : 0;
  }

  [[nodiscard]] std::vector<std::string> events_of(const std::string& id) const {
    std::vector<std::string> events;
    for (const auto& record : gateway.audit_records()) {
      if (text_at(record, "id") == id) events.push_back(text_at(record, "event"));
    }
    return events;
  }

  Sshd server;
  Gateway gateway{"mode: ask\n"};
};

TEST_F(Approvals, AChangeWaitsIsShownAndRunsOnce) {
  const auto asked = gateway.call(change({"--reason", "tidy\x1b[2J up"}));
  EXPECT_EQ(asked.exit_code, 7) << asked;
  const std::string id = pending(change());
  EXPECT_THAT(asked.err, HasSubstr("sshgate approve " + id));
  EXPECT_THAT(asked.err, Not(HasSubstr("127.0.0.1")));
  EXPECT_EQ(gateway.call({"approval", "status", id}).exit_code, 7);
  EXPECT_EQ(gateway.call({"wait", id, "--wait", "50ms"}).exit_code, 7);

  const auto shown = gateway.call({"approvals"}).out;
  for (const auto* part : {"web (", "echo once >> ~/ran", "tidy\\x1b[2J up", "effects"}) {
    EXPECT_THAT(shown, HasSubstr(part));
  }
  approve(id);
  EXPECT_EQ(gateway.call({"approval", "wait", id}).exit_code, 0);
  EXPECT_EQ(gateway.call({"status", id}).exit_code, 7);
  EXPECT_EQ(runs(), 0U);

  EXPECT_EQ(gateway.call({"wait", id}).exit_code, 0);
  EXPECT_EQ(gateway.call({"wait", id}).exit_code, 0);
  EXPECT_EQ(gateway.call({"status", id}).out, id + " ok, exit code 0\n");
  EXPECT_EQ(runs(), 1U);
  EXPECT_THAT(events_of(id), testing::ElementsAre("pending", "approved", "intent", "result"));
  EXPECT_NE(pending(change()), id);
}

TEST_F(Approvals, RepeatingTheCallRunsItUnderTheSameId) {
  const std::string id = pending(change());
  approve(id);
  pending(change({"--session", "another"}));
  pending(change({"--env", "A=1"}));
  pending(change({"--directory", "/tmp"}));
  const auto answer = gateway.json(change());
  EXPECT_EQ(text_at(answer, "status"), "ok");
  EXPECT_EQ(text_at(answer, "id"), id);
  EXPECT_EQ(runs(), 1U);
}

TEST_F(Approvals, RacingCallersUseOneApprovalOnce) {
  const std::string id = pending(change());
  std::vector<std::unique_ptr<Child>> waiters;
  for (int count = 0; count < 4; ++count) {
    auto invocation = gateway.invocation({"wait", id});
    invocation.merge_streams = true;
    waiters.push_back(std::make_unique<Child>(invocation));
    waiters.back()->read_through("waiting for the operator");
  }
  approve(id);
  for (const auto& waiter : waiters) EXPECT_EQ(waiter->finish().exit_code, 0);
  EXPECT_EQ(runs(), 1U);

  approve(pending(change()));
  Child first{gateway.invocation(change())};
  Child second{gateway.invocation(change())};
  EXPECT_THAT((std::vector{first.finish().exit_code, second.finish().exit_code}),
              testing::UnorderedElementsAre(0, 7));
  EXPECT_EQ(runs(), 2U);
}

TEST_F(Approvals, ChangedPolicyOrAddressVoidsIt) {
  std::string id = pending(change());
  approve(id);
  gateway.set_policy("mode: ask\nrequire_session: false\n");
  auto finished = gateway.call({"wait", id});
  EXPECT_EQ(finished.exit_code, 6);
  EXPECT_THAT(finished.err, HasSubstr("void: the policy changed"));

  id = pending(change());
  approve(id);
  const Relay elsewhere{server.port()};
  gateway.home().write("inventory.yaml", "version: 1\nhosts:\n");
  gateway.add_host("web", server, "", elsewhere.port());
  EXPECT_NE(pending(change()), id);
  EXPECT_THAT(gateway.call({"wait", id}).err, HasSubstr("void: the host"));
  EXPECT_EQ(gateway.call({"status", id}).exit_code, 6);
  EXPECT_EQ(runs(), 0U);
}

TEST_F(Approvals, APolicyEditLeavesNoRequestWaitingInVain) {
  const std::string id = pending(change());
  gateway.set_policy("mode: ask # edited\n");
  EXPECT_THAT(gateway.call({"approvals"}).out, Not(HasSubstr(id)));
  EXPECT_THAT(gateway.call({"wait", id}).err, HasSubstr("make the call again"));
}

TEST_F(Approvals, TheApproverSeesAllButTheVaultsValues) {
  auto set = gateway.invocation({"secret", "set", "web", "--kind", "sudo", "--stdin"});
  set.input = "vault-value-1\n";
  ASSERT_EQ(run_program(set).exit_code, 0);
  pending({"run", "web", "--", "PASSWORD=in-plain-sight touch vault-value-1"});
  EXPECT_THAT(to_json(gateway.json({"approvals"})),
              testing::AllOf(HasSubstr("in-plain-sight"), Not(HasSubstr("vault-value-1"))));
}

TEST_F(Approvals, StdinIsShownBoundAndKept) {
  auto invocation = gateway.invocation({"--json", "run", "web", "-i", "--", "cat >> ~/ran"});
  invocation.input = "first\n  host     forged\n";
  const std::string id = text_at(run_program(invocation).json(), "id");
  EXPECT_THAT(gateway.call({"approvals"}).out, HasSubstr("|   host     forged"));
  approve(id);
  invocation.input = "second\n";
  EXPECT_EQ(run_program(invocation).exit_code, 7);
  EXPECT_EQ(gateway.call({"wait", id}).exit_code, 0);
  EXPECT_EQ(server.home().read("ran"), "first\n  host     forged\n");
}

TEST_F(Approvals, ADenialIsFinalAndGivesItsReason) {
  const std::string id = pending(change());
  ASSERT_EQ(gateway.call({"deny", id, "--reason", "not during the sale"}).exit_code, 0);
  for (const auto& words : {Gateway::Words{"wait", id}, {"approval", "status", id}, change()}) {
    const auto finished = gateway.call(words);
    EXPECT_EQ(finished.exit_code, 6);
    EXPECT_THAT(finished.err, HasSubstr("not during the sale"));
  }
  EXPECT_EQ(runs(), 0U);
}

TEST_F(Approvals, RequestsAndGrantsSurviveAKilledDaemon) {
  const std::string id = pending(change({"--session", "task"}));
  gateway.stop_daemon(SIGKILL);
  approve(id, "--session");
  gateway.stop_daemon(SIGKILL);
  EXPECT_EQ(gateway.call(change({"--session", "task"})).exit_code, 0);
  EXPECT_EQ(gateway.call(change({"--session", "task"})).exit_code, 0);
  EXPECT_EQ(gateway.call({"wait", id}).exit_code, 0);
  EXPECT_EQ(runs(), 2U);

  approve(pending(change({"--session", "other"})), "--host");
  EXPECT_EQ(gateway.call(change({"--session", "third"})).exit_code, 0);
  const auto grants = gateway.json({"grants", "ls"});
  ASSERT_EQ(array_at(grants, "grants").size(), 2U);
  const auto host_grant = text_at(array_at(grants, "grants")[1].get_object(), "id");
  EXPECT_EQ(gateway.call({"grants", "rm", host_grant}).exit_code, 0);
  pending(change({"--session", "third"}));

  gateway.set_policy("mode: read-only\n");
  EXPECT_EQ(gateway.call(change({"--session", "task"})).exit_code, 6) << "a grant is judged again";
}

TEST_F(Approvals, ExpireAndCanBeWithdrawn) {
  const std::string withdrawn = pending(change());
  EXPECT_THAT(gateway.call({"jobs"}).out, HasSubstr(withdrawn));
  EXPECT_EQ(gateway.call({"cancel", withdrawn}).exit_code, 0);
  EXPECT_EQ(gateway.call({"approve", withdrawn}).exit_code, 2);

  gateway.set_policy("mode: ask\napprovals: {expire_after: 1s}\n");
  const std::string id = text_at(gateway.json(change()), "id");
  EXPECT_THAT(gateway.call({"wait", id}).err, HasSubstr("expired"));
  EXPECT_EQ(gateway.call({"approve", id}).exit_code, 2);
  EXPECT_EQ(runs(), 0U);
}

TEST_F(Approvals, NotifyGetsTheRequestAsText) {
  gateway.set_policy(fmt::format(
      "mode: ask\napprovals:\n  notify: echo \"$SSHGATE_REQUEST_ID $SSHGATE_SUMMARY\" > {}\n",
      gateway.workspace().path("told")));
  const std::string id = pending({"run", "web", "--", "touch \"$(echo a)\""});
  const std::string expected = id + " touch \"$(echo a)\"\n";
  EXPECT_TRUE(eventually([&] {
    return gateway.workspace().exists("told") && gateway.workspace().read("told") == expected;
  }));
}

TEST_F(Approvals, CapsStopARunawayAgent) {
  gateway.set_policy("mode: ask\napprovals: {max_pending: 2}\nlimits: {requests_per_minute: 3}\n");
  pending({"run", "web", "--", "touch ~/a"});
  pending({"run", "web", "--", "touch ~/b"});
  EXPECT_THAT(gateway.call({"run", "web", "--", "touch ~/c"}).err, HasSubstr("max_pending"));
  const auto hurried = gateway.call({"run", "web", "--", "true"});
  EXPECT_EQ(hurried.exit_code, 6);
  EXPECT_THAT(hurried.err, HasSubstr("more than 3 requests in a minute"));
  EXPECT_EQ(gateway.call({"run", "web", "--session", "calm", "--", "true"}).exit_code, 0);
}

class WithPassphrase : public Approvals {
 protected:
  void SetUp() override {
    const auto finished = as_operator({"init"});
    ASSERT_EQ(finished.exit_code, 0) << finished;
  }

  Finished as_operator(Gateway::Words words, const std::string& typed = "correct horse\r\n") {
    words.insert(words.begin(), {"--passphrase-file", gateway.user_home().write("typed", typed)});
    return gateway.call(words);
  }
};

TEST_F(WithPassphrase, AnAgentCannotApproveOrChangePolicy) {
  const std::string id = pending(change());
  for (const auto& words :
       {Gateway::Words{"approve", id},
        {"approvals"},
        {"audit", "ls"},
        {"init", "--no-passphrase"},
        {"host", "ls"},
        {"daemon", "stop"},
        {"policy", "rule", "add", "x", "--cmd-regex", ".", "--action", "allow"}}) {
    EXPECT_EQ(gateway.call(words).exit_code, 6) << join(words, " ");
  }
  EXPECT_THAT(gateway.home().read("passphrase"), HasSubstr("$argon2id$"));

  auto invocation = gateway.invocation({"approve", id});
  invocation.on_terminal = true;
  Child person{invocation};
  person.read_through("passphrase: ");
  person.write("correct horse\n");
  const auto finished = person.finish();
  EXPECT_EQ(finished.exit_code, 0) << finished;
  EXPECT_THAT(finished.out, Not(HasSubstr("horse")));
  EXPECT_EQ(gateway.call({"deny", id}).exit_code, 6) << "nothing is remembered";
}

TEST_F(WithPassphrase, WrongTriesAreSlowedEvenAcrossARestart) {
  // Each refusal for waiting is not a try, so it takes a few rounds to get a long wait.
  ASSERT_TRUE(eventually([&] {
    return contains(as_operator({"approvals"}, "wrong guess").err, "4 wrong passphrases");
  }));
  gateway.stop_daemon(SIGKILL);
  EXPECT_THAT(gateway.home().read("passphrase"), HasSubstr("\"wrong_tries\":4"));
  EXPECT_TRUE(eventually([&] { return as_operator({"approvals"}).exit_code == 0; }));
  EXPECT_THAT(gateway.home().read("audit.log"), HasSubstr("passphrase_refused"));
  EXPECT_THAT(gateway.home().read("audit.log"), Not(HasSubstr("wrong guess")));
}

TEST_F(WithPassphrase, AnAgentsInventoryChangeBecomesARequest) {
  const std::string id = pending({"host", "add", "db", "--addr", "192.0.2.7", "--mode", "trusted"});
  EXPECT_THAT(gateway.home().read("inventory.yaml"), Not(HasSubstr("db")));
  const auto shown = as_operator({"approvals"}).out;
  EXPECT_THAT(shown, testing::AllOf(HasSubstr("192.0.2.7"), HasSubstr("trusted")));
  ASSERT_EQ(as_operator({"approve", id}).exit_code, 0);
  EXPECT_EQ(gateway.call({"wait", id}).exit_code, 0);
  EXPECT_THAT(gateway.home().read("inventory.yaml"), HasSubstr("192.0.2.7"));
}

}  // namespace
}  // namespace sshgate::test
