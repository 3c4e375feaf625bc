#include <random>

#include "base/os/file.hpp"
#include "ssh_pool/client.hpp"
#include "support/relay.hpp"

namespace sshgate::test {
namespace {

using Channels = EitherTransport;
INSTANTIATE_TEST_SUITE_P(, Channels, testing::Bool(), transport_name);

std::string noise(std::size_t size) {
  std::mt19937 random{7};
  std::string bytes(size, '\0');
  for (auto& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

TEST_P(Channels, ReportStreamsAndEndings) {
  const Sshd server;
  Client client{server, GetParam()};
  const struct {
    const char* why;
    const char* command;
    const char* out;
    const char* err;
    std::optional<int> status;
    const char* signal;
  } cases[] = {
      {"both streams", "echo a; echo b >&2; exit 3", "a\n", "b\n", 3, ""},
      {"no output", "true", "", "", 0, ""},
      {"255 is the command's, not ssh's", "exit 255", "", "", 255, ""},
      {"input and its end", "cat", "typed", "", 0, ""},
      {"a signal", "kill -TERM $$", "", "", std::nullopt, "TERM"},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.why);
    const auto seen = client.run(row.command, "typed");
    EXPECT_EQ(seen.out, row.out);
    EXPECT_EQ(seen.err, row.err);
    EXPECT_EQ(seen.state.exit_status, row.status);
    EXPECT_EQ(seen.state.exit_signal, row.signal);
    EXPECT_TRUE(seen.state.started && seen.state.eof && !seen.state.failure);
  }
  const auto terminal = must(client.open({.text = "test -t 1 && echo tty", .pty = true}));
  EXPECT_EQ(converse(*terminal).out, "tty\r\n");
  EXPECT_TRUE(terminal->server_banner().starts_with("SSH-2.0-OpenSSH"));
  EXPECT_EQ(logins_at(server), 1U);
}

TEST_P(Channels, RefusalsAreNamedAndLeakNoSlot) {
  const Sshd server{{.config = "PermitTTY no\nMaxSessions 3\n"}};
  Client client{server, GetParam()};
  for (int round = 0; round < 8; ++round) {
    EXPECT_TRUE(contains(error_of(client.open({.text = "true", .pty = true})).cause, "terminal"));
    const auto absent =
        must(client.open({.kind = ssh::ChannelRequest::Kind::subsystem, .text = "absent"}));
    const auto state = converse(*absent).state;
    ASSERT_TRUE(state.failure);
    EXPECT_TRUE(contains(state.failure->cause, "subsystem"));
    EXPECT_FALSE(state.started);
    (void)client.occupy();  // Dropped while it runs.
    EXPECT_EQ(client.run("echo fine").out, "fine\n");
  }
  EXPECT_TRUE(eventually([&] {
    return std::ranges::all_of(client.pool.connections(),
                               [](const auto& connection) { return connection.channels == 0; });
  }));
}

TEST_P(Channels, BytesSurviveConstantRekeying) {
  const Sshd server{{.config = "RekeyLimit 64K\n"}};
  Client client{server, GetParam()};
  // The key exchange that OpenSSH prefers costs ten times as much.
  const auto bytes = noise(GetParam() ? 300000 : 10 << 20);
  EXPECT_TRUE(client.run("cat", bytes).out == bytes);
}

TEST_P(Channels, AStalledReaderHoldsBackOnlyItsOwnSender) {
  const Sshd server;
  const Relay relay{server.port()};
  Client client{server, GetParam(), relay.port()};
  constexpr std::size_t kEach = 12000000;
  const auto stalled = must(
      client.open({.text = "head -c 12000000 /dev/zero >&2 & head -c 12000000 /dev/zero; wait"}));
  std::int64_t passed = 0;
  ASSERT_TRUE(eventually([&] {
    std::this_thread::sleep_for(200ms);
    return std::exchange(passed, relay.bytes_passed()) == relay.bytes_passed() && passed > 1000000;
  }));
  EXPECT_LT(passed, 6 << 20);
  EXPECT_EQ(client.run("echo beside").out, "beside\n");

  const auto seen = converse(*stalled);
  EXPECT_EQ(seen.out.size(), kEach);
  EXPECT_EQ(seen.err.size(), kEach);
  EXPECT_EQ(seen.state.exit_status, 0);
}

TEST_P(Channels, OutputHeldAtTheEndIsStillHandedOver) {
  const Sshd server;
  Client client{server, GetParam()};
  const auto late = must(client.open({.text = "head -c 1400000 /dev/zero; : > ~/written"}));
  // The system transport's window is smaller, but the pipe and sshd take the rest.
  (void)eventually([&] { return os::stamp_of(server.home().path("written")).exists; }, 1s);
  EXPECT_EQ(client.run("true").state.exit_status, 0);
  const auto seen = converse(*late);
  EXPECT_EQ(seen.out.size(), 1400000U);
  EXPECT_EQ(seen.state.exit_status, 0);
}

TEST_P(Channels, SendingToAProgramThatDoesNotReadStopsAtTheWindow) {
  const Sshd server;
  Client client{server, GetParam()};
  const auto deaf =
      must(client.open({.text = "echo in; until test -e ~/go; do sleep .05; done; wc -c"}));
  converse(*deaf, {}, "in\n");
  const std::string bytes(8 << 20, 'x');
  const auto taken = deaf->send(bytes);
  EXPECT_LT(taken, bytes.size() / 2);
  (void)client.run(": > ~/go");
  EXPECT_EQ(trim(converse(*deaf, std::string_view{bytes}.substr(taken)).out), "8388608");
}

TEST_P(Channels, AFrozenLinkFailsThemAndNothingIsRunAgain) {
  const Sshd server;
  Relay relay{server.port()};
  Client client{server, GetParam(), relay.port()};
  client.route.hops[0].keepalive_interval = 1s;
  const auto channel = must(client.open({.text = "echo x >> ~/runs; echo in; cat"}));
  converse(*channel, {}, "in\n");
  relay.freeze();
  const auto state = converse(*channel).state;
  ASSERT_TRUE(state.failure);
  EXPECT_EQ(state.failure->code, ErrorCode::outcome_unknown);
  EXPECT_FALSE(state.eof || state.exit_status);
  relay.freeze(false);
  EXPECT_EQ(client.run("cat ~/runs").out, "x\n");
}

TEST_P(Channels, ASilentCommandOutlivesKeepalivesFromBothSides) {
  const Sshd server{{.config = "ClientAliveInterval 1\nClientAliveCountMax 2\n"}};
  Client client{server, GetParam()};
  client.route.hops[0].keepalive_interval = 1300ms;
  EXPECT_EQ(client.run("sleep 5; echo still").out, "still\n");
}

}  // namespace
}  // namespace sshgate::test
