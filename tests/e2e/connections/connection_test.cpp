#include <csignal>
#include <list>

#include <gmock/gmock.h>

#include "base/text.hpp"
#include "support/gateway.hpp"
#include "support/relay.hpp"

namespace sshgate::test {
namespace {

using testing::HasSubstr;

TEST(Connections, ParallelCallsAllSucceedAtAnySessionLimit) {
  const Gateway gateway;
  const Sshd narrow{{.config = "MaxSessions 2\n"}};
  const Sshd dropbear{{.dropbear = true}};
  gateway.add_host("narrow", narrow);
  gateway.add_host("dropbear", dropbear);
  for (const char* host : {"narrow", "dropbear"}) {
    std::list<Child> calls;
    for (int index = 0; index < 12; ++index) {
      calls.emplace_back(gateway.invocation({"run", host, "--", "sleep .1; echo ok"}));
    }
    for (auto& call : calls) {
      const auto finished = call.finish();
      EXPECT_EQ(finished.out, "ok\n") << host << ": " << finished;
    }
  }
}

TEST(Connections, OneIsKeptAcrossCallsAndRemadeAfterARestart) {
  Sshd server;
  const Gateway gateway;
  gateway.add_host("box", server);
  const auto connection = [&] {
    const auto finished = gateway.call({"run", "box", "--", "echo $SSH_CONNECTION"});
    EXPECT_EQ(finished.exit_code, 0) << finished;
    return finished.out;
  };
  const auto first = connection();
  EXPECT_EQ(connection(), first);
  server.stop();
  server.start();
  EXPECT_NE(connection(), first);
}

TEST(Connections, HostsShareTheirJumpHost) {
  const Sshd bastion;
  const Sshd server;
  const Relay counter{bastion.port()};
  const Gateway gateway;
  gateway.add_host("bastion", bastion, "", counter.port());
  for (const char* host : {"a", "b", "c"}) {
    gateway.add_host(host, server, "jump: bastion");
    EXPECT_EQ(gateway.call({"run", host, "--", "echo ok"}).out, "ok\n");
  }
  EXPECT_EQ(counter.connections_accepted(), 1);
}

TEST(SystemTransport, TellsItsOwnFailureFromTheCommandsAndHidesTheAddress) {
  Sshd server;
  const Gateway gateway;
  gateway.add_host("box", server, "transport: ssh");
  const auto failed = gateway.json({"run", "box", "--", "echo e >&2; exit 255"});
  EXPECT_EQ(text_at(failed, "status"), "failed");
  EXPECT_EQ(integer_at(failed, "exit_code"), 255);
  EXPECT_EQ(text_at(failed, "stderr"), "e\n");

  server.stop();
  gateway.stop_daemon(SIGTERM);
  const auto unreachable = gateway.call({"run", "box", "--", "true"});
  EXPECT_EQ(unreachable.exit_code, 9);
  EXPECT_THAT(unreachable.err, HasSubstr("refused"));
  EXPECT_THAT(unreachable.err, testing::Not(HasSubstr("127.0.0.1")));
}

TEST(SystemTransport, LeavesNoProcessWhenTheDaemonIsKilled) {
  const Sshd server;
  const Gateway gateway;
  gateway.add_host("box", server, "transport: ssh");
  const auto ssh_runs = [&] {
    return contains(output_of({"ps", "-eww", "-o", "args"}), server.identity_file());
  };
  ASSERT_EQ(gateway.call({"run", "box", "--", "true"}).exit_code, 0);
  EXPECT_TRUE(ssh_runs());
  gateway.stop_daemon(SIGKILL);
  EXPECT_TRUE(eventually([&] { return !ssh_runs(); }));
}

}  // namespace
}  // namespace sshgate::test
