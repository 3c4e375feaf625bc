#include <csignal>

#include <gmock/gmock.h>

#include "support/gateway.hpp"
#include "support/locations.hpp"

namespace sshgate::test {
namespace {

class Callers : public testing::Test {
 protected:
  Callers() { gateway.add_host("web", server); }

  // A shell line in which $0 is sshgate.
  Invocation shell(const std::string& line) {
    auto invocation = gateway.invocation({});
    invocation.argv = {"bash", "--norc", "-c", line, program_path("sshgate")};
    return invocation;
  }

  Sshd server;
  Gateway gateway;
};

TEST_F(Callers, UseSetsTheTargetOfOneSessionOnly) {
  EXPECT_THAT(gateway.call({"use", "wbe"}).err, testing::HasSubstr("web"));
  // Each call comes from a new shell, as an agent's do.
  ASSERT_EQ(run_program(shell("\"$0\" use web; true")).exit_code, 0);
  gateway.stop_daemon(SIGKILL);
  EXPECT_EQ(run_program(shell("echo $(\"$0\" run -- echo hi)")).out, "hi\n");
  const auto other = gateway.call({"run", "--session", "other", "--", "true"});
  EXPECT_EQ(other.exit_code, 2);
  EXPECT_THAT(other.err, testing::HasSubstr("no host was named"));
}

TEST_F(Callers, ThePolicyCanDemandANamedSession) {
  gateway.set_policy("mode: trusted\nrequire_session: true\n");
  EXPECT_EQ(gateway.call({"run", "web", "--", "true"}).exit_code, 2);
  gateway.environment["SSHGATE_SESSION"] = text_at(gateway.json({"session", "new"}), "session");
  EXPECT_EQ(gateway.call({"run", "web", "--", "true"}).exit_code, 0);
  EXPECT_EQ(text_at(gateway.audit_records().back(), "session"),
            gateway.environment["SSHGATE_SESSION"]);
}

TEST_F(Callers, PipedDataIsNeverSilentlyLost) {
  const std::pair<std::string, int> cases[] = {
      {"echo data | \"$0\" run web -- 'cat > ~/lost'", 2},
      {"{ sleep 0.4; echo late; } | \"$0\" run web -- 'cat > ~/lost'", 2},
      {"\"$0\" run web -- 'cat > ~/lost' <<< text", 2},
      {"echo data | \"$0\" run web -n -- 'test -z \"$(cat)\"'", 0},
      {"echo data | \"$0\" run web -i -- 'grep -q data'", 0},
      {"\"$0\" run web -- true <&-", 0}};
  for (const auto& [line, exit_code] : cases) {
    EXPECT_EQ(run_program(shell(line)).exit_code, exit_code) << line;
  }
  EXPECT_FALSE(server.home().exists("lost"));

  auto idle_pipe = gateway.invocation({"run", "web", "--", "true"});
  idle_pipe.keep_input_open = true;
  EXPECT_EQ(run_program(idle_pipe).exit_code, 0);
}

TEST_F(Callers, ChooseTheirFieldsAndExitCode) {
  EXPECT_EQ(gateway.call({"run", "web", "--fields", "stdout", "--", "echo hi"}).out,
            "{\"stdout\":\"hi\\n\"}\n");
  EXPECT_EQ(gateway.call({"run", "web", "--", "exit 7"}).exit_code, 1);
  EXPECT_EQ(gateway.call({"run", "web", "--exit-status", "--", "exit 7"}).exit_code, 7);
  EXPECT_EQ(text_at(gateway.json({"rnu"}), "status"), "invalid");
  EXPECT_EQ(run_program(shell("\"$0\" run web -- echo hi > /dev/full")).exit_code, 1);
}

}  // namespace
}  // namespace sshgate::test
