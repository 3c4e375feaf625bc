#include <random>
#include <set>

#include "ssh_pool/client.hpp"
#include "support/relay.hpp"

namespace sshgate::test {
namespace {

using Pooling = EitherTransport;
INSTANTIATE_TEST_SUITE_P(, Pooling, testing::Bool(), transport_name);

TEST_P(Pooling, SimultaneousFirstCallersShareOneLogin) {
  const Sshd server;
  Client client{server, GetParam()};
  in_parallel(8, [&](int index) {
    EXPECT_EQ(client.run("echo " + std::to_string(index)).out, std::to_string(index) + '\n');
  });
  EXPECT_EQ(logins_at(server), 1U);
}

TEST_P(Pooling, ReconnectsAfterARestartAndWhenTrustIsWithdrawn) {
  Sshd server;
  Client client{server, GetParam()};
  EXPECT_EQ(client.run_in_standby("echo before"), "before\n");
  server.stop();
  ASSERT_TRUE(eventually([&] { return client.pool.connections().empty(); }));
  EXPECT_EQ(error_of(client.open({.text = "true"})).code, ErrorCode::unreachable);
  server.start();
  EXPECT_EQ(client.run_in_standby("echo after"), "after\n");

  client.files.write("box.known", "");
  const auto error = error_of(client.open({.text = "true"}));
  EXPECT_EQ(error.code, ErrorCode::host_key_unknown);
  EXPECT_FALSE(contains(error.cause + error.next_step, "127.0.0.1"));
  EXPECT_TRUE(eventually([&] { return client.pool.connections().empty(); }));
}

TEST(Pool, EveryCallSucceedsWhateverTheSessionLimit) {
  const struct {
    SshdOptions server;
    int calls;
  } cases[] = {
      {{.config = "MaxSessions 10\n"}, 50},
      {{.config = "MaxSessions 2\n"}, 12},
      {{.config = "MaxSessions 1\n"}, 12},
      {{.dropbear = true}, 30},
  };
  for (const auto& row : cases) {
    SCOPED_TRACE(row.server.config);
    const Sshd server{row.server};
    Client client{server};
    in_parallel(row.calls, [&](int index) {
      const auto line = "echo " + std::to_string(index) + " >> ~/runs; sleep .05; echo ok";
      EXPECT_EQ(index % 3 == 0 ? client.run(line).out : client.run_in_standby(line), "ok\n");
    });
    EXPECT_EQ(occurrences(server.home().read("runs"), "\n"), static_cast<std::size_t>(row.calls));
  }
}

TEST_P(Pooling, UnderCutsAndImpatienceNothingRunsTwiceOrAfterAnError) {
  const Sshd server{{.config = "MaxSessions 4\n"}};
  Relay relay{server.port(), 2ms};
  Client client{server, GetParam(), relay.port()};
  constexpr int kCallers = 6;
  constexpr int kRounds = 12;
  enum class Told { never_left, unknown, done };
  std::vector<Told> told(std::size_t{kCallers} * kRounds);
  in_parallel(kCallers, [&](int caller) {
    std::mt19937 random{static_cast<unsigned>(caller)};
    for (int id = caller * kRounds; id < (caller + 1) * kRounds; ++id) {
      const auto whim = random() % 16;
      const auto deadline = whim < 4 ? Clock::now() + Duration{whim} : patiently();
      auto channel =
          client.open({.text = "echo '<" + std::to_string(id) + ">' >> ~/runs"}, deadline);
      if (!channel) continue;
      if (whim == 4) relay.cut();
      const bool done = whim != 5 && converse(**channel).state.exit_status == 0;
      told[static_cast<std::size_t>(id)] = done ? Told::done : Told::unknown;
    }
  });
  const auto runs = client.run("cat ~/runs").out;
  EXPECT_GT(std::ranges::count(told, Told::done), 0);
  for (std::size_t id = 0; id < told.size(); ++id) {
    const auto count = occurrences(runs, '<' + std::to_string(id) + '>');
    EXPECT_LE(count, told[id] == Told::never_left ? 0U : 1U) << id;
    EXPECT_GE(count, told[id] == Told::done ? 1U : 0U) << id;
  }
}

TEST(Pool, AFullHostQueuesButCanAlwaysBeControlled) {
  const Sshd server{{.config = "MaxSessions 1\n"}};
  Client client{server};
  std::vector<std::unique_ptr<ssh::Channel>> running(16);
  for (auto& channel : running) channel = client.occupy();

  const auto queued = client.open({.text = ": > ~/ran"}, Clock::now() + 300ms);
  ASSERT_FALSE(queued);
  EXPECT_EQ(queued.error().code, ErrorCode::timed_out);
  auto waiting = std::async(std::launch::async, [&] { return client.run("ls ~/ran").state; });
  const auto control = must(client.open({.text = "echo c", .lane = ssh::Lane::control}));
  EXPECT_EQ(converse(*control).out, "c\n");
  running.clear();
  EXPECT_NE(waiting.get().exit_status.value_or(0), 0) << "what timed out must never run";
}

TEST(Pool, AServerThatAllowsNoSessionSaysSo) {
  const Sshd server{{.config = "MaxSessions 0\n"}};
  Client client{server};
  EXPECT_TRUE(contains(error_of(client.open({.text = "true"})).next_step, "MaxSessions"));
  EXPECT_EQ(logins_at(server), 1U);
}

TEST(Pool, ARejectedPasswordIsSentOnce) {
  const Sshd server{{.config = "PasswordAuthentication yes\n"}};
  const Relay relay{server.port(), 100ms};  // So that all have arrived before the refusal.
  Client client{server, false, relay.port()};
  client.route.hops[0].user = "sshgate-nobody";
  client.route.hops[0].credentials = {.identities_only = true, .password = "wrong"};
  const auto refused = [&](int index) {
    const ssh::ChannelRequest request{
        .lane = index % 2 == 0 ? ssh::Lane::commands : ssh::Lane::bulk,
        .stripe = static_cast<unsigned>(index)};
    EXPECT_EQ(error_of(client.open(request)).code, ErrorCode::login_refused);
  };
  in_parallel(8, refused);
  EXPECT_EQ(relay.connections_accepted(), 1);
}

TEST(Pool, ConnectionsAreNotSharedAcrossCallersCredentialsOrLanes) {
  const Sshd server;
  Client client{server};
  const auto connection_for = [&](ssh::ChannelRequest request = {}) {
    request.text = "echo $SSH_CONNECTION";
    return converse(*must(client.open(request))).out;
  };
  std::set<std::string> seen{connection_for()};
  EXPECT_TRUE(seen.contains(connection_for({.lane = ssh::Lane::control})));
  EXPECT_TRUE(seen.insert(connection_for({.lane = ssh::Lane::bulk})).second);
  EXPECT_TRUE(seen.contains(connection_for({.lane = ssh::Lane::bulk})));
  EXPECT_TRUE(seen.insert(connection_for({.lane = ssh::Lane::bulk, .stripe = 1})).second);
  EXPECT_TRUE(seen.insert(connection_for({.lane = ssh::Lane::alone})).second);
  EXPECT_EQ(client.pool.connections().size(), 3U);
  client.route.caller_uid = 4242;
  EXPECT_TRUE(seen.insert(connection_for()).second);

  client.route.hops[0].credentials.identity_files.clear();
  EXPECT_EQ(error_of(client.open({.text = "true"})).code, ErrorCode::login_refused);
  client.permit = PermitForger::for_host("another");
  EXPECT_EQ(error_of(client.open({.text = "true"})).code, ErrorCode::denied);
}

TEST(Pool, ConnectionsEndWhenIdleOrRetiredButNotWhileUsed) {
  const Sshd server;
  Client client{server};
  const auto none_left = [&] { return client.pool.connections().empty(); };
  EXPECT_EQ(converse(*must(client.open({.text = "sleep .3; echo a", .idle_ttl = 50ms}))).out,
            "a\n");
  EXPECT_TRUE(eventually(none_left));

  const auto running = client.occupy();
  client.pool.retire("box");
  EXPECT_EQ(converse(*running, "b").out, "b");
  EXPECT_TRUE(eventually(none_left));
}

TEST(Pool, AHostThatSendsNoBannerDelaysNoOtherAndCanBeStopped) {
  const Sshd server;
  const auto mute = listen_on_loopback();
  Client client{server};
  auto route = client.route;
  route.hops[0].port = mute.port;
  Stop stop;
  auto stuck = std::async(std::launch::async, [&] {
    return client.pool.open(client.permit, route, {.text = "true"}, stop, kNoDeadline);
  });
  EXPECT_EQ(client.run("echo fine").out, "fine\n");
  stop.request();
  EXPECT_EQ(error_of(stuck.get()).code, ErrorCode::cancelled);
  route.hops[0].connect_timeout = 200ms;
  EXPECT_EQ(error_of(client.pool.open(client.permit, route, {}, client.stop, kNoDeadline)).code,
            ErrorCode::unreachable);
}

TEST_P(Pooling, SparesWaitStartedAndAreRenewed) {
  const Sshd server;
  Client client{server, GetParam()};
  const auto started = [&] { return server.home().read("started"); };
  const auto wait_for_starts = [&](std::size_t count) {
    return eventually([&] { return occurrences(started(), "\n") == count; });
  };
  EXPECT_EQ(client.run_in_standby("echo 1"), "1\n");
  ASSERT_TRUE(wait_for_starts(3));
  EXPECT_EQ(client.spares(), 2U);

  std::string token;
  auto waiting = started();
  EXPECT_EQ(client.run_in_standby("echo 2", &token), "2\n");
  EXPECT_TRUE(contains(waiting, token));
  ASSERT_TRUE(wait_for_starts(4));

  waiting = started();
  client.pool.renew_spares(client.route);
  EXPECT_EQ(client.run_in_standby("echo 3", &token), "3\n");
  EXPECT_FALSE(contains(waiting, token));
}

TEST(Spares, GiveTheirSlotsUpToRealWork) {
  for (const SshdOptions& options :
       {SshdOptions{.config = "MaxSessions 2\n"}, {.dropbear = true}}) {
    const Sshd server{options};
    Client client{server};
    for (int round = 0; round < 4; ++round) {
      EXPECT_EQ(client.run_in_standby("echo a"), "a\n");
      ASSERT_TRUE(eventually([&] { return client.spares() > 0; }));
      EXPECT_EQ(client.run("echo b").out, "b\n");
    }
  }
}

TEST(Spares, AreNotStartedWhereTheProgramNeverGetsReady) {
  const Sshd server{{.config = "ForceCommand echo x >> ~/runs\n"}};
  Client client{server};
  const ssh::Standby standby{
      .kind = "shell",
      .request = [](const std::string&, const std::string&) { return ssh::ChannelRequest{}; },
      .spares = 2};
  for (int round = 0; round < 3; ++round) {
    converse(*must(client.pool.take(client.permit, client.route, standby, client.stop, patiently()))
                  .channel);
    std::this_thread::sleep_for(50ms);
  }
  EXPECT_EQ(server.home().read("runs"), "x\nx\nx\n");
}

}  // namespace
}  // namespace sshgate::test
