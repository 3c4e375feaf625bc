#include <csignal>

#include "e2e/mcp/mcp_client.hpp"

namespace sshgate::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class McpServer : public testing::Test {
 protected:
  McpServer() { gateway.add_host("web-1", sshd); }

  // Starts a command that runs until it is stopped, and returns its request's id and its pid.
  std::pair<int, int> start_endless(McpClient& client, const json::object& meta = {}) {
    const json::object arguments{{"host", "web-1"},
                                 {"command", "echo $$ > ~/p; mv ~/p ~/pid; sleep 600"}};
    const int id = client.start("tools/call",
                                {{"name", "ssh_run"}, {"arguments", arguments}, {"_meta", meta}});
    EXPECT_TRUE(eventually([&] { return sshd.home().exists("pid"); }));
    return {id, std::stoi(sshd.home().read("pid"))};
  }

  Sshd sshd;
  Gateway gateway;
};

TEST_F(McpServer, AnswersTerselyAndSeesNewHosts) {
  McpClient client{gateway};
  const auto up = client.call("ssh_inspect", {{"host", "web-1"}, {"command", "echo up"}});
  EXPECT_THAT(up.text, StartsWith("up\n[ok"));
  EXPECT_LT(up.text.size(), 3 + 60);

  const auto none = client.call("ssh_run", {{"host", "web-1"}, {"command", "echo a | grep -c b"}});
  EXPECT_THAT(none.text, StartsWith("0\n[failed exit_code=1"));
  EXPECT_FALSE(none.is_error);

  const auto write = client.call("ssh_inspect", {{"host", "web-1"}, {"command", "touch ~/made"}});
  EXPECT_TRUE(write.is_error && write.text.starts_with("[denied")) << write.text;
  EXPECT_FALSE(sshd.home().exists("made"));

  EXPECT_THAT(
      client
          .call("ssh_run",
                {{"host", "web-1"},
                 {"command",
                  R"(cat; printf '\033[31m1%%\r9%%\033[0m\n\377\n'; yes again | head -n 900)"}})
          .text,
      StartsWith("9%\n\xEF\xBF\xBD\nagain\n[repeated 899 more times]\n[ok"));

  gateway.add_host("web-2", sshd);
  EXPECT_THAT(client.call("ssh_hosts", {}).text,
              testing::AllOf(HasSubstr("web-2"), Not(HasSubstr("127.0.0.1"))));
}

TEST_F(McpServer, GoesOnDuringACallAndStopsItOnCancellation) {
  McpClient client{gateway};
  const auto [id, pid] = start_endless(client, {{"progressToken", "t"}});
  EXPECT_TRUE(client.request("ping", {}).contains("result"));
  EXPECT_THAT(client.call("ssh_run", {{"host", "web-1"}, {"command", "echo also"}}).text,
              StartsWith("also"));
  const auto progress = object_at(client.receive().as_object(), "params");
  EXPECT_EQ(text_at(progress, "progressToken"), "t");

  client.send({{"method", "notifications/cancelled"}, {"params", json::object{{"requestId", id}}}});
  EXPECT_TRUE(eventually([pid = pid] { return ::kill(pid, 0) != 0; }));
  client.server().close_input();
  const auto rest = client.server().finish();
  EXPECT_EQ(rest.exit_code, 0);
  EXPECT_THAT(rest.out, Not(HasSubstr("\"result\""))) << "a cancelled call gets no response";
}

TEST_F(McpServer, OutlivesTheDaemonWhichOutlivesIt) {
  McpClient client{gateway};
  const json::object echo{{"host", "web-1"}, {"command", "echo up"}};
  EXPECT_THAT(client.call("ssh_run", echo).text, StartsWith("up"));
  gateway.stop_daemon(SIGKILL);
  EXPECT_THAT(client.call("ssh_run", echo).text, StartsWith("up"));

  const int daemon = gateway.daemon_pid();
  const int pid = start_endless(client).second;
  ::kill(-client.server().pid(), SIGKILL);
  client.server().finish();
  EXPECT_THAT(gateway.call({"jobs"}).out, HasSubstr("sleep 600"));
  EXPECT_EQ(gateway.daemon_pid(), daemon);
  EXPECT_EQ(::kill(pid, SIGKILL), 0) << "a change goes on when its caller vanishes";
}

TEST(McpInput, BadMessagesGetErrorsAndTheServerGoesOn) {
  const Gateway gateway{""};
  McpClient client{gateway};
  for (const auto& line :
       {std::string{"{not json"}, std::string{"\"\xff\""}, std::string(100'000, '['),
        std::string{"[]"}, std::string(17 << 20, 'x')}) {
    client.server().write(line + "\n");
    EXPECT_TRUE(client.receive().as_object().contains("error")) << line.substr(0, 10);
  }
  client.server().write(
      "\r\n\n"
      R"([{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"ssh_hosts"}},)"
      R"({"jsonrpc":"2.0","method":"notifications/initialized"},{"jsonrpc":"2.0","id":"b","method":"ping"}])"
      "\r\n");
  const auto batch = client.receive().as_array();
  ASSERT_EQ(batch.size(), 2);
  EXPECT_THAT(McpClient::text_of(batch[1].as_object()).text, HasSubstr("sshgate init"));
}

}  // namespace
}  // namespace sshgate::test
