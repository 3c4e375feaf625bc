// Open shells: state, prompts, policy, and a device.
#include <unistd.h>

#include "e2e/jobs/site.hpp"
#include "e2e/mcp/mcp_client.hpp"
#include "support/relay.hpp"

namespace sshgate::test {
namespace {

struct OpenShell {
  explicit OpenShell(const Gateway& through, Words options = {"web"}) : gateway(through) {
    options.insert(options.begin(), {"shell", "open"});
    opening = gateway.json(std::move(options));
    id = text_at(opening, "shell");
    EXPECT_TRUE(has(opening, {{"status", "ok"}, {"state", "ready"}}));
  }

  json::object verb(const std::string& name, Words options = {}) const {
    options.insert(options.begin(), {"shell", name, id});
    return gateway.json(std::move(options));
  }

  json::object send(const std::string& text, Words options = {}) const {
    options.insert(options.end(), {"--", text});
    return verb("send", std::move(options));
  }

  json::object approved(const json::object& pending) const {
    EXPECT_TRUE(has(pending, {{"status", "pending"}}));
    gateway.call({"approve", text_at(pending, "id")});
    return gateway.json({"wait", text_at(pending, "id")});
  }

  const Gateway& gateway;
  json::object opening;
  std::string id;
};

TEST(Shell, KeepsItsStateAndReportsEachStatus) {
  const Site site;
  site.store_secret("made-up-value-77");
  const OpenShell shell{site.gateway, {"web", "-d", "/usr"}};
  const struct {
    std::string line;
    json::object expected;
  } steps[] = {
      {"cd lib; x='a  %s\\é'; f() { echo \"$x\"; }", {{"exit_code", 0}, {"directory", "/usr/lib"}}},
      {"f; printf err >&2; (exit 4)", {{"status", "failed"}, {"stdout", "a  %s\\é\nerr"}}},
      {"echo $?", {{"stdout", "4\n"}}},
      {"echo 'unclosed", {{"exit_code", 2}, {"state", "ready"}}},
      {"cat <<END\none\nEND", {{"stdout", "one\n"}}},
      {"echo " + std::string(9000, 'x') + " | wc -c", {{"stdout", "9001\n"}}},
      {"printf made-up-; sleep 0.3; echo value-77",
       {{"stdout", "«REDACTED»\n"}, {"redactions", 1}}},
      {"printf 'Working: '; sleep 1; echo done", {{"stdout", "Working: done\n"}}},
      {"exit 5", {{"exit_code", 5}, {"state", "closed"}}},
      {"true", {{"status", "invalid"}}},
  };
  for (const auto& [line, expected] : steps) EXPECT_TRUE(has(shell.send(line), expected)) << line;
}

TEST(Shell, LetsAWaitingProgramBeAnsweredOrInterrupted) {
  const Site site;
  const OpenShell shell{site.gateway};
  EXPECT_TRUE(has(shell.send("read -p 'Name: ' name; echo hi $name"),
                  {{"status", "running"}, {"state", "waiting"}, {"prompt", "Name: "}}));
  EXPECT_TRUE(
      has(shell.send("Ann\ntouch ~/left-over"), {{"stdout", "hi Ann\n"}, {"exit_code", 0}}));
  EXPECT_TRUE(has(shell.send("wc -l"), {{"state", "waiting"}, {"prompt", ""}}));
  EXPECT_TRUE(has(shell.send("one", {"--eof"}), {{"stdout", "1\n"}}));
  EXPECT_FALSE(site.server.home().exists("left-over")) << "keys never reach the shell";

  EXPECT_TRUE(has(shell.send("echo go; while :; do sleep 1; done", {"--wait", "2s"}),
                  {{"state", "running"}}));
  EXPECT_TRUE(has(shell.send("touch ~/line"), {{"status", "invalid"}})) << "nor a line a program";
  EXPECT_TRUE(has(shell.verb("send", {"--interrupt"}), {{"exit_code", 130}, {"state", "ready"}}));

  shell.send("(cat </dev/tty >~/taken 2>/dev/null & sleep 0.3)");
  ASSERT_TRUE(eventually([&] { return site.server.home().read("taken") == "\n"; }));
  EXPECT_TRUE(has(shell.send("cat ~/taken"), {{"stdout", "\n"}})) << "nor one that was left behind";

  shell.send(after_file("go") + "echo late", {"--wait", "0"});
  site.release("go");
  ASSERT_TRUE(
      eventually([&] { return contains(site.gateway.call({"shell", "list"}).out, "ready"); }));
  EXPECT_THAT(text_at(shell.send("touch ~/line"), "reason"), HasSubstr("ended since"));
  EXPECT_TRUE(has(shell.verb("read"), {{"stdout", "late\n"}, {"exit_code", 0}}));
  EXPECT_FALSE(site.server.home().exists("line"));
}

TEST(Shell, NeedsNoBash) {
  const Scratch programs;
  for (const auto* name : {"stty", "yes", "sleep"}) {
    ASSERT_EQ(::symlink(find_program(name).c_str(), programs.path(name).c_str()), 0);
  }
  const Site site{{.config = "ForceCommand PATH=" + programs.path() +
                             " exec /bin/sh -c \"$SSH_ORIGINAL_COMMAND\"\n"}};
  const OpenShell shell{site.gateway};
  EXPECT_TRUE(has(shell.send("x=1; command -v bash || fi"), {{"exit_code", 2}}));
  for (const auto* line : {"x=2; read y", "while :; do sleep 1; done; read y"}) {
    EXPECT_TRUE(has(shell.send(line, {"--wait", "2s"}), {{"status", "running"}}));
    EXPECT_TRUE(has(shell.verb("send", {"--interrupt"}), {{"state", "ready"}, {"stdout", "\n"}}));
  }
  EXPECT_TRUE(has(shell.send("command -v bash || echo $x"), {{"stdout", "2\n"}}));
}

TEST(Shell, IsNoWayRoundPolicy) {
  const Site site;
  site.server.home().write("closed/file", "hidden\n");
  const auto home = site.server.home().path();
  site.gateway.set_policy("mode: ask\nrules:\n  - {name: closed, action: deny, match: {path: " +
                          home + "/closed/file}}\n");
  const OpenShell shell{site.gateway, {"web", "-d", home}};
  ASSERT_EQ(::symlink((home + "/closed").c_str(), (home + "/link").c_str()), 0);
  EXPECT_TRUE(has(shell.send("cd link"), {{"status", "ok"}, {"directory", home + "/closed"}}));
  const auto denied = shell.send("cat file");
  EXPECT_TRUE(has(denied, {{"status", "denied"}}));
  EXPECT_EQ(site.audited(text_at(denied, "id"), "denied", "text"), Words{"cat file"});

  const auto elsewhere = shell.send("touch made");
  shell.send("cd ..");
  EXPECT_THAT(text_at(shell.approved(elsewhere), "reason"), HasSubstr("void"));
  EXPECT_TRUE(has(shell.approved(shell.send("touch made")), {{"status", "ok"}}));
  EXPECT_TRUE(site.server.home().exists("made"));

  EXPECT_TRUE(has(shell.send("head -n 1"), {{"state", "waiting"}}));
  const auto typed = shell.send("ls");
  EXPECT_TRUE(has(typed, {{"status", "pending"}})) << "typed text is never a read";
  shell.verb("send", {"--interrupt"});
  EXPECT_THAT(text_at(shell.approved(typed), "reason"), HasSubstr("void"));
  EXPECT_TRUE(has(shell.send("ls", {"--session", "other"}), {{"status", "invalid"}}));
  for (const auto* about_key : {"echo $SSHGATE_KEY", "SSHGATE_KEY=mine", "set"}) {
    EXPECT_TRUE(has(shell.send(about_key), {{"status", "pending"}})) << about_key;
  }
  EXPECT_TRUE(has(shell.send("printf '%s\\n' ok"), {{"status", "ok"}}));

  for (const std::string line : {"x=1", "alias ls=id", "ls() { id; }", "for f in a; do :; done",
                                 ": ${x:=1}", "printf -v x 1", "export PATH=/bin"}) {
    const OpenShell other{site.gateway};
    auto answer = other.send(line);
    if (text_at(answer, "status") == "pending") answer = other.approved(answer);
    EXPECT_TRUE(has(answer, {{"status", "ok"}})) << line;
    EXPECT_TRUE(has(other.send("ls"), {{"status", "pending"}})) << line;
    other.verb("close");
  }
}

TEST(Shell, DeclinesALineOnceItsDirectoryHasMoved) {
  const Site site;
  site.server.home().write("here/file", "");
  const OpenShell shell{site.gateway, {"web", "-d", "~/here"}};
  site.run("mv ~/here ~/there");
  EXPECT_TRUE(has(shell.send("touch made"),
                  {{"status", "failed"}, {"directory", site.server.home().path("there")}}));
  EXPECT_FALSE(site.server.home().exists("there/made"));
}

TEST(Shell, EndsWhenClosedIdleOrCutOff) {
  const Site site;
  const OpenShell closed{site.gateway};
  const auto pid = text_at(closed.send("sh -c 'echo $$; exec cat'"), "stdout");
  closed.verb("close");
  EXPECT_TRUE(eventually([&] { return !is_running(pid); }));

  const OpenShell idle{site.gateway, {"web", "--idle", "300ms"}};
  EXPECT_TRUE(eventually([&] { return !site.audited(idle.id, "shell closed", "reason").empty(); }));
  EXPECT_TRUE(has(idle.send("true"), {{"status", "invalid"}}));

  Relay relay{site.server.port()};
  site.gateway.add_host("far", site.server, "", relay.port());
  const OpenShell cut{site.gateway, {"far"}};
  cut.send("sleep 600", {"--wait", "0"});
  relay.cut();
  EXPECT_TRUE(has(cut.verb("read"), {{"status", "unknown"}, {"exit_code", nullptr}}));

  for (int count = 0; count < 8; ++count) OpenShell{site.gateway};
  EXPECT_THAT(site.gateway.call({"shell", "open", "web"}).err, HasSubstr("at most 8"));
}

TEST(Shell, IsOfferedOverMcpAndClosesWhenItsClientGoes) {
  const Site site;
  std::string id;
  {
    McpClient agent{site.gateway};
    const auto opened = agent.call("ssh_shell", {{"action", "open"}, {"host", "web"}}).text;
    id = opened.substr(0, opened.find('\n'));
    const auto send = [&](std::string_view text) {
      return agent.call("ssh_shell", {{"action", "send"}, {"shell", id}, {"command", text}}).text;
    };
    EXPECT_THAT(send("read -p 'Go? ' a; printf '\\033[1m<%s>\\033[0m\\n' \"$a\""),
                testing::AllOf(HasSubstr("[running prompt=\"Go? \""),
                               HasSubstr("`ssh_shell action=send shell=" + id + " command=ANSWER`"),
                               HasSubstr(" interrupt=true`")));
    EXPECT_THAT(send(""), testing::StartsWith("<>\n[ok exit_code=0"));

    const auto job = agent.call(
        "ssh_run", {{"host", "web"}, {"command", "echo up; sleep 600"}, {"detach", true}});
    EXPECT_THAT(agent
                    .call("ssh_request",
                          {{"action", "wait"}, {"id", job.id()}, {"until", "up"}, {"port", 0}})
                    .text,
                testing::StartsWith("up\n[ok"));
    EXPECT_FALSE(agent.call("ssh_request", {{"action", "cancel"}, {"id", job.id()}}).is_error);
  }
  EXPECT_TRUE(eventually([&] { return !site.audited(id, "shell closed", "reason").empty(); }));
}

// It ignores any command that comes with the login, as many switches do.
constexpr std::string_view kSwitch = R"sh(
prompt='sw1#'
echo 'Authorised use only'
while printf %s "$prompt"; IFS= read -r line; do
  echo "$line" >> "$0.log"
  case $line in
    'show run')
      for page in 1 2; do
        echo "page $page"; stty -icanon -echo; printf ' --More-- '
        dd bs=1 count=1 >/dev/null 2>&1
        stty icanon echo; printf '\b\b\b\b\b\b\b\b\b\b          \b\b\b\b\b\b\b\b\b\b'
      done
      echo end;;
    configure) prompt='sw1(config)#';;
    reload) printf 'Proceed? [confirm]'; read -r line; echo "got $line";;
    exit) exit 3;;
    *) echo '% Invalid input';;
  esac
done
)sh";

TEST(Shell, WorksADeviceThatHasOnlyAPromptAndAPager) {
  const Scratch files;
  const Site site{{.config = "ForceCommand /bin/sh " + files.write("switch", kSwitch) + "\n"},
                  "shell: none"};
  site.gateway.set_policy(
      "mode: ask\nrules:\n  - {name: show, action: allow, match: {cmd_regex: '^(show|reload)'}}\n");
  const OpenShell shell{site.gateway};
  EXPECT_TRUE(has(shell.opening, {{"stdout", "Authorised use only\n"}, {"prompt", "sw1#"}}));
  EXPECT_TRUE(has(shell.send("show run"),
                  {{"status", "ok"}, {"stdout", "page 1\npage 2\nend\n"}, {"exit_code", nullptr}}));
  EXPECT_TRUE(has(shell.send("show a\nconfigure"), {{"status", "invalid"}}));
  EXPECT_TRUE(has(shell.send("reload"), {{"state", "waiting"}, {"prompt", "Proceed? [confirm]"}}));
  EXPECT_TRUE(has(shell.approved(shell.send("show")), {{"stdout", "\ngot show\n"}}));
  EXPECT_TRUE(has(shell.approved(shell.send("configure")), {{"prompt", "sw1(config)#"}}));
  EXPECT_TRUE(has(shell.send("show run"), {{"status", "pending"}})) << "another mode";
  EXPECT_TRUE(
      has(shell.approved(shell.send("exit")), {{"state", "closed"}, {"exit_code", nullptr}}));
  EXPECT_EQ(files.read("switch.log"), "show run\nreload\nconfigure\nexit\n");
}

}  // namespace
}  // namespace sshgate::test
