#include "bench/tour.hpp"

#include <fmt/core.h>

#include "bench/big_log.hpp"

namespace sshgate::bench {
namespace {

constexpr std::uint64_t kRecordsOfTour = 10'000;
constexpr int kHostsOfTour = 500;
constexpr int kRulesOfTour = 100;
constexpr int kSecretsOfTour = 5;
constexpr int kLinesOfTour = 20'000;
constexpr int kFilesOfTour = 100;
constexpr int kPending = 7;
constexpr int kStillRunning = 8;

std::vector<Step> policy_steps() {
  const auto rule = [](json::object more) {
    more.insert({{"cmd_regex", "^deploy "}, {"action", "allow"}});
    return more;
  };
  return {{"policy test", {{"host", "web"}, {"command", "df -h | sort -k5 && ls /srv"}}},
          {"policy show"},
          {"policy mode", {{"mode", "trusted"}}},
          {"policy edit"},
          {"policy rule add", rule({{"name", "deploys"}})},
          {"policy rule update", {{"rule", "deploys"}, {"priority", 5}}},
          {"policy rule ls"},
          {"policy rule rm", {{"rule", "deploys"}}},
          {"policy group add", {{"group", "preset"}}},
          {"policy group rule add", rule({{"group", "preset"}})},
          {"policy group rule update", {{"group", "preset"}, {"rule", "0"}, {"priority", 5}}},
          {"policy group rule ls", {{"group", "preset"}}},
          {"policy group ls"},
          {"policy host rule add", {{"host", "web"}, {"from_group", "preset"}}},
          {.verb = "policy host rule add", .arguments = rule({{"host", "web"}}), .timed = false},
          {"policy host rule ls", {{"host", "web"}}},
          {"policy host ls"},
          {"policy host group rm", {{"host", "web"}, {"group", "preset"}}},
          {.verb = "policy host rule add",
           .arguments = {{"host", "web"}, {"cmd_regex", "^halt"}, {"action", "deny"}},
           .timed = false},
          {"policy host rule update", {{"host", "web"}, {"rule", "0"}, {"priority", 5}}},
          {"policy host rule rm", {{"host", "web"}, {"rule", "0"}}},
          {"policy host rm", {{"host", "web"}}},
          {"policy group rule rm", {{"group", "preset"}, {"rule", "0"}}},
          {"policy group rm", {{"group", "preset"}}}};
}

std::vector<Step> approval_steps() {
  const Step ask = {.verb = "run",
                    .arguments = {{"host", "careful"}, {"command", "touch ~/mark-$n"}},
                    .keeps = "r",
                    .exit_code = kPending,
                    .timed = false};
  const json::object id = {{"id", "$r"}};
  return {ask,
          {"approvals"},
          {.verb = "approval status", .arguments = id, .exit_code = kPending},
          {"approve", {{"id", "$r"}, {"host", true}}, "g"},
          {"approval wait", id},
          {"grants ls"},
          {"grants rm", {{"id", "$g"}}},
          {"deny", id}};
}

}  // namespace

Tour::Tour(int scale) : scale_(scale) {
  write_big_log(lab_.gateway.home().path(),
                {.records = kRecordsOfTour * static_cast<std::uint64_t>(scale)});
  lab_.gateway.environment["VISUAL"] = "sed -i '$a# edited'";
  fill_settings();
  fill_files();
}

std::string Tour::passphrase_file() const { return lab_.gateway.workspace().path("passphrase"); }

void Tour::fill_settings() const {
  const auto& gateway = lab_.gateway;
  gateway.add_host("careful", lab_.server, "mode: ask");
  std::string inventory = gateway.home().read("inventory.yaml");
  for (int host = 0; host < kHostsOfTour * scale_; ++host) {
    inventory += fmt::format("  node-{}: {{addr: 127.0.0.1, port: {}, tags: [rack-{}]}}\n", host,
                             lab_.port(), host / 20);
  }
  gateway.home().write("inventory.yaml", inventory);
  std::string policy = "mode: trusted\nlimits: {requests_per_minute: 1000000}\nrules:\n";
  for (int rule = 0; rule < kRulesOfTour * scale_; ++rule) {
    policy += fmt::format("  - {{match: {{cmd_regex: '^tool{} purge'}}, action: deny}}\n", rule);
  }
  gateway.set_policy(policy);
  gateway.workspace().write("passphrase", "a passphrase for the tour\n");
  for (int secret = 0; secret < kSecretsOfTour * scale_; ++secret) {
    auto storing = lab_.sshgate({"secret", "set", fmt::format("node-{}", secret), "--stdin"});
    storing.input = fmt::format("the password of node {}", secret);
    test::run_program(storing);
  }
}

void Tour::fill_files() const {
  std::string log;
  for (int line = 0; line < kLinesOfTour * scale_; ++line) {
    log += fmt::format("{} GET /items/{} served in {} ms\n", line, line * 7919 % 10007, line % 90);
  }
  lab_.server.home().write("app.log", log + "FATAL no connection\n");
  lab_.server.home().write("app.conf", log.substr(0, log.size() / 10) + "\nworkers = 2\n");
  lab_.gateway.workspace().write("profiles.json", R"({"old": {"host": "127.0.0.1"}})");
  lab_.gateway.workspace().write("clock/plugin.yaml", R"(
version: 1
name: clock
summary: The time on a host
commands:
  what-time: {summary: Show it, effect: read, run: date}
)");
  for (int file = 0; file < kFilesOfTour * scale_; ++file) {
    const std::string bytes = log.substr(static_cast<std::size_t>(file) * 100, 3000);
    lab_.gateway.workspace().write(fmt::format("dist/{}/{}.js", file % 10, file), bytes);
    lab_.server.home().write(fmt::format("flat/{}.js", file), bytes);
  }
}

std::vector<Step> Tour::command_steps() const {
  const json::object id = {{"id", "$r"}};
  const json::object shell = {{"shell", "$sh"}};
  const json::object tunnel = {
      {"host", "web"}, {"name", "db"}, {"listen", "0"}, {"to", "127.0.0.1:9"}};
  const json::object named = {{"host", "web"}, {"name", "db"}};
  const Step sleeper = {"run",
                        {{"host", "web"}, {"command", "sleep 600"}, {"detach", true}},
                        "r",
                        kStillRunning,
                        false};
  json::array commands;
  for (int step = 0; step < 5 * scale_; ++step) commands.emplace_back(fmt::format("echo {}", step));
  return {{"inspect", {{"host", "web"}, {"command", "tail -n 5 ~/app.log"}}},
          {"run", {{"host", "web"}, {"command", "cat ~/app.log"}}, "r"},
          {"status", id},
          {"output", {{"id", "$r"}, {"grep", "FATAL"}}},
          {"audit show", id},
          {"plan submit", {{"host", "web"}, {"commands", commands}}, "r"},
          {"wait", id},
          sleeper,
          {"jobs"},
          {"activity"},
          {"cancel", id},
          sleeper,
          {"activity stop", id},
          {"shell open", {{"host", "web"}}, "sh"},
          {"shell send", {{"shell", "$sh"}, {"command", "wc -l ~/app.log"}}},
          {"shell read", shell},
          {"shell list"},
          {"shell close", shell},
          {"tunnel define", tunnel},
          {"tunnel start", named},
          {"tunnel list"},
          {"tunnel stop", named},
          {.verb = "tunnel start", .arguments = named, .timed = false},
          {"tunnel stop-all"},
          {"tunnel forget", named}};
}

std::vector<Step> Tour::file_steps() const {
  const auto at = [&](const char* name) { return lab_.server.home().path(name); };
  const std::string content(static_cast<std::size_t>(10'000 * scale_), 'x');
  return {
      {"ls", {{"host", "web"}, {"path", at("flat")}}},
      {"read", {{"host", "web"}, {"path", at("app.log")}, {"tail", 100}}},
      {"write", {{"host", "web"}, {"path", at("written-$n")}, {"content", content}}},
      {"edit",
       {{"host", "web"}, {"path", at("app.conf")}, {"search", "workers = 2"}, {"replace", "w = 4"}},
       "r"},
      {"undo", {{"id", "$r"}}},
      {"upload", {{"host", "web"}, {"local", "dist"}, {"remote", at("www-$n")}}},
      {"download", {{"host", "web"}, {"remote", at("flat")}, {"local", "copy-$n"}}}};
}

std::vector<Step> Tour::host_steps() const {
  const json::object web = {{"host", "web"}};
  const json::object key = {{"host", "web"},
                            {"identity_file", lab_.gateway.user_home().path(".ssh/key-$n")},
                            {"authorized_keys", lab_.server.files().path("authorized_keys")}};
  const json::object own_key = {{"host", "web"}, {"identity_file", lab_.server.identity_file()}};
  return {{"hosts"},
          {"host ls"},
          {"use", web},
          {"host test", web},
          {"doctor", {{"offline", true}}},
          {"host add", {{"host", "new"}, {"addr", "127.0.0.1"}}},
          {"host update", {{"host", "new"}, {"description", "a new host"}}},
          {"host rm", {{"host", "new"}}},
          {"host discover"},
          {"import", {{"tool", "sshctl"}, {"file", "profiles.json"}, {"dry_run", true}}},
          {"host forget-key", web},
          {"host trust", {{"host", "web"}, {"fingerprint", lab_.server.fingerprint()}}},
          {"key generate", {{"identity_file", key.at("identity_file")}}},
          {"key authorize", key},
          {.verb = "host update", .arguments = own_key, .timed = false},
          {"key revoke", key},
          {"local-mode on"},
          {"local-mode status"},
          {"local-mode off"},
          {"bootstrap-rdp"}};
}

std::vector<Step> Tour::operator_steps() const {
  const auto with_passphrase = [](const char* verb) {
    return Step{.verb = verb, .as_operator = true};
  };
  const json::object secret = {{"name", "web"}};
  const json::object plugin = {{"name", "clock"}};
  return {{"session new"},
          {"session ls"},
          {"secret set", {{"name", "web"}, {"stdin", true}}},
          {"secret ls"},
          {"secret rm", secret},
          {"plugins install", {{"folder", "clock"}}},
          {"plugins enable", plugin},
          {"plugins list"},
          {"plugins info", plugin},
          {"plugins disable", plugin},
          {"plugins rm", plugin},
          {"pause"},
          {"resume"},
          {"audit ls"},
          {"audit status"},
          {"audit verify"},
          {"audit export"},
          {"audit repair", {{"truncate_broken", true}}},
          {"install", {{"client", "cursor"}}},
          {"uninstall", {{"client", "cursor"}}},
          {"completions", {{"shell", "bash"}, {"line", "sshgate run node-1"}}},
          {"manual"},
          {"passphrase set", {{"stdin", true}}},
          {"edit-config", {{"no_browser", true}}},
          {"stop-editor"},
          with_passphrase("secret seal"),
          with_passphrase("secret lock"),
          with_passphrase("secret unlock"),
          with_passphrase("secret unseal"),
          with_passphrase("passphrase rm"),
          {"init", {{"no_passphrase", true}}},
          {"daemon status"},
          {"daemon stop"},
          {.verb = "host test", .arguments = {{"host", "web"}}, .timed = false}};
}

std::vector<Step> Tour::steps() const {
  std::vector<Step> all;
  for (const auto& part : {command_steps(), file_steps(), approval_steps(), host_steps(),
                           policy_steps(), operator_steps()}) {
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

}  // namespace sshgate::bench
