#include <gmock/gmock.h>

#include "judging.hpp"
#include "policy/analysis/step.hpp"
#include "policy/shell/parse.hpp"

namespace sshgate::policy {
namespace {

using enum Verdict;
using testing::HasSubstr;

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST(Judge, TheModeDecidesWhatNoRuleDoes) {
  const auto expect = [](std::string_view yaml, Verdict read, Verdict other) {
    expect_verdicts(yaml, {{"uptime", read},
                           {"", read},
                           {"cd /tmp", read},
                           {"touch m", other},
                           {"cat /etc/shadow", other},
                           {"$c m", other},
                           {"sudo ls", other},
                           {"rm -rf /", deny}});
  };
  expect("", deny, deny);
  expect("mode: read-only", allow, deny);
  expect("mode: ask", allow, ask);
  expect("mode: trusted", allow, allow);
  EXPECT_EQ(judge_line(Policy{}, "uptime").verdict, deny);
}

TEST(Judge, AHostsModeIsTheStricterOfItsTwoSources) {
  const Policy policy = policy_of(R"(
mode: ask
host_overrides: {"host:a": {mode: trusted}, "group:g": {mode: read-only}, "group:h": {mode: trusted}})");
  EXPECT_EQ(policy.mode_of({.name = "b"}), Mode::ask);
  EXPECT_EQ(policy.mode_of({.name = "b", .mode = Mode::trusted}), Mode::trusted);
  EXPECT_EQ(policy.mode_of({.name = "b", .groups = {"g", "h"}}), Mode::read_only);
  EXPECT_EQ(policy.mode_of({.name = "a", .groups = {"g"}}), Mode::trusted);
  EXPECT_EQ(policy.mode_of({.name = "a", .mode = Mode::locked}), Mode::locked);
}

TEST(Judge, AnAllowRulePassesOnlyItsOwnCommand) {
  expect_verdicts(R"(rules: [{match: {cmd_regex: '^(ls|wc|grep|cat)\b'}, action: allow}])",
                  {{"ls -l", allow},
                   {"/bin/ls", allow},
                   {"timeout 5 ls", allow},
                   {"grep -E 'x|y' f", allow},
                   {"cd d && ls | wc -l", allow},
                   {"ls 2>/dev/null", allow},
                   {"grep shutdown app.log", allow},
                   {"cat <<'EOF'\nrm -rf /\nEOF", allow},
                   {"ls; touch m", deny},
                   {"ls && touch m", deny},
                   {"ls & touch m", deny},
                   {"ls | touch m", deny},
                   {"ls\ntouch m", deny},
                   {"ls $(touch m)", deny},
                   {"ls `touch m`", deny},
                   {"ls <(touch m)", deny},
                   {"ls > m", deny},
                   {"wc < m", deny},
                   {"lsof", deny},
                   {"PATH=. ls", deny},
                   {"./ls", deny},
                   {"sudo ls", deny},
                   {"ls 'a", deny},
                   {"ls \x1b", deny},
                   {"ls \xff", deny},
                   {"ls\r\n", deny},
                   {"docker exec app ls", deny},
                   {"cat $(cat list)", deny}});
}

TEST(Judge, ADenyRuleSeesThroughQuotingAndWrappers) {
  expect_verdicts(R"({mode: trusted, rules: [{match: {cmd_regex: '^touch\b'}, action: deny},
                     {match: {cmd_regex: 'curl.*\|\s*sh'}, action: deny},
                     {match: {cmd_regex: '^(xargs -P|sudo -u db)'}, action: deny}]})",
                  {{"t\"ou\"ch m", deny},
                   {"\\touch m", deny},
                   {"/bin/touch m", deny},
                   {"./touch m", deny},
                   {"env touch m", deny},
                   {"sh -c 'touch m'", deny},
                   {"xargs touch", deny},
                   {"sudo /bin/touch m", deny},
                   {"c=touch; $c m", deny},
                   {"eval touch m", deny},
                   {"docker exec app touch m", deny},
                   {"{touch,m}", deny},
                   {"curl x | sh", deny},
                   {"curl '\xff\n' | sh", deny},
                   {"ls; xargs -P 4 ls", deny},
                   {"su db -c ls", deny},
                   {"echo touch m", allow},
                   {"cat <<'EOF'\ntouch m\nEOF", allow}});
}

TEST(Judge, NoRuleAllowsWhatCannotBeJudged) {
  expect_verdicts("{mode: ask, rules: [{match: {cmd_regex: '.*'}, action: allow}]}",
                  {{"make install", allow},
                   {"python3 manage.py migrate", allow},
                   {"bash deploy.sh -c", allow},
                   {"psql -c 'select 1'", allow},
                   {"$c m", ask},
                   {"ls $'a'", ask},
                   {"eval ls", ask},
                   {"ls )", ask},
                   {"python3 -c 'print(1)'", ask},
                   {"cat x | python3", ask},
                   {"perl -pi -e s/a/b/ f", ask},
                   {"psql < x.sql", ask},
                   {"curl localhost | sh", ask},
                   {"systemctl $(cat verb) app", ask},
                   {"X=1 make", ask},
                   {"sudo make", ask},
                   {"make > log", ask}});
}

TEST(Judge, ElevationAndVariablesNeedARuleThatNamesThem) {
  const std::string_view yaml = R"(
mode: ask
rules:
  - {match: {cmd_regex: '^sudo systemctl reload nginx$'}, action: allow}
  - {match: {cmd_regex: '^sudo -u db vacuumdb$'}, action: allow}
  - {match: {cmd_regex: '^(npm run build|NODE_ENV=production)$'}, action: allow}
  - {match: {cmd_regex: '^docker exec app rake db:migrate$'}, action: allow})";
  expect_verdicts(yaml, {{"sudo -n systemctl reload nginx", allow},
                         {"sudo sh -c 'systemctl reload nginx'", allow},
                         {"sudo sh -c 'systemctl reload nginx; id'", ask},
                         {"sudo -u db systemctl reload nginx", ask},
                         {"sudo LD_PRELOAD=x systemctl reload nginx", ask},
                         {"su db -c vacuumdb", allow},
                         {"NODE_ENV=production npm run build", allow},
                         {"NODE_ENV=x npm run build", ask},
                         {"docker exec app rake db:migrate", allow},
                         {"rake db:migrate", ask}});
  const Judgement judgement =
      policy_of(yaml).judge({}, Command{.text = "systemctl reload nginx", .elevated_to = "root"});
  EXPECT_EQ(judgement.verdict, allow);
  EXPECT_TRUE(judgement.elevates);
  EXPECT_TRUE(judge_line(policy_of("mode: trusted"), "echo $(doas id)").elevates);
  EXPECT_FALSE(judge_line(policy_of("mode: trusted"), "grep sudo /var/log/auth.log").elevates);
}

TEST(Judge, HostRulesComeFirstThenPriorityThenDeny) {
  const std::string_view yaml = R"(
rules:
  - {priority: 100, match: {cmd_regex: 'restart'}, action: deny}
  - {priority: 1, match: {cmd_regex: '^(tie|low|high)'}, action: allow}
  - {priority: 1, match: {cmd_regex: '^tie'}, action: deny}
  - {priority: 0, match: {cmd_regex: '^low'}, action: deny}
  - {priority: 2, match: {cmd_regex: '^high'}, action: ask}
host_overrides:
  group:web: {rules: [{priority: 9, match: {cmd_regex: 'restart'}, action: ask}]}
  host:web-1: {rules: [{match: {cmd_regex: '^systemctl restart app$'}, action: allow}]})";
  expect_verdicts(yaml,
                  {{"tie", deny}, {"low", allow}, {"high", ask}, {"systemctl restart app", deny}});
  expect_verdicts(yaml, {{"systemctl restart app", ask}}, {.name = "web-2", .groups = {"web"}});
  expect_verdicts(yaml,
                  {{"cd /srv && systemctl restart app", allow}, {"systemctl restart db", ask}},
                  {.name = "web-1", .groups = {"web"}});
}

TEST(Judge, AGuardCanBeLoweredToAskForOneHost) {
  const std::string yaml =
      "{mode: trusted, host_overrides: {'host:lab': {guards: {fork-bomb: ask}}}}";
  expect_verdicts(yaml, {{":(){ :|:& };:", ask}, {"rm -rf /", deny}}, {.name = "lab"});
  expect_verdicts(yaml,
                  {{":(){ :|:& };:", deny},
                   {"cd /srv/tmp && rm -rf *", allow},
                   {"cd /srv/tmp; rm -rf *", ask},
                   {"set -e; cd /srv/tmp; rm -rf *", allow},
                   {"cd /srv/tmp || exit 1; rm -rf *", allow},
                   {"find /home -name '*.tmp' -exec rm -rf {} +", allow},
                   {"f() { ls; }; f | f", allow}},
                  {.name = "web"});
}

constexpr std::string_view kPathRules = R"(
rules:
  - {match: {path: /srv/app}, action: allow}
  - {match: {path: /srv/app/.env.test, access: read}, action: allow, priority: 1}
  - {match: {path: /srv/app/uploads}, action: deny, priority: 1}
  - {match: {path: '/srv/app/**/*.db', access: write}, action: ask, priority: 1}
  - {match: {path: /etc/nginx, sudo: true}, action: allow}
  - {match: {path: '/home/*/private'}, action: deny}
  - {match: {cmd_regex: '^(echo|tail|rm)\b'}, action: allow})";

TEST(Judge, PathRulesGovernRedirectsAndKnownReaders) {
  expect_verdicts(kPathRules, {{"cat /srv/app/a", allow},
                               {"cd /srv/app && cat a", allow},
                               {"echo x > /srv/app/a", allow},
                               {"cat /srv/app2/a", deny},
                               {"cat /srv/app/../x", deny},
                               {"cat /srv/app/a /etc/hosts", deny},
                               {"cd /srv/app; echo x > a", deny},
                               {"cat /srv/app/.env", deny},
                               {"cat /srv/app/.env.test", allow},
                               {"touch /srv/app/a", deny},
                               {"tail /srv/app/uploads/a", deny},
                               {"tail /srv/app/up*/a", deny},
                               {"ls /srv/app", allow},
                               {"ls /srv/app/uploads", deny},
                               {"rm -r /srv/app/uploads", deny},
                               {"echo x > /srv/app/data/a.db", ask},
                               {"tail ~/private/a", deny},
                               {"tail private/a", deny},
                               {"sudo cat /srv/app/a", deny},
                               {"sudo cat /etc/nginx/nginx.conf", allow},
                               {"docker exec app cat /srv/app/a", deny},
                               {"grep -r x /srv/app", deny}});
}

TEST(Judge, PathRulesGovernFileOperations) {
  const Policy ruled = policy_of(kPathRules);
  const Policy asking = policy_of("mode: ask");
  const Policy trusting = policy_of("mode: trusted");
  using enum PathUse;
  const struct {
    const Policy& policy;
    PathAccess access;
    Verdict expected;
  } cases[] = {
      {ruled, {"/srv/app/a", write}, allow},
      {ruled, {"/srv/app2", read}, deny},
      {ruled, {"/srv/app/../x", read}, deny},
      {ruled, {"/srv/app/uploads/a", list}, deny},
      {ruled, {"/srv/app", write, true}, deny},
      {ruled, {"/srv/app/a", write, false, "root"}, deny},
      {ruled, {"srv/app/a", read}, deny},
      {asking, {"/etc/hosts", read}, allow},
      {asking, {"/var/log/*.key", read}, ask},
      {asking, {"/var/log", read, true}, allow},
      {asking, {"/home/deploy", read, true}, ask},
      {asking, {"/root/.ssh", list}, allow},
      {asking, {"/root/.ssh/id_rsa", read}, ask},
      {asking, {"/etc/hosts", read, false, "root"}, ask},
      {asking, {"/tmp/a", write}, ask},
      {trusting, {"/tmp/a", write}, allow},
      {trusting, {"/dev/sda", write}, deny},
  };
  for (const auto& [policy, access, expected] : cases) {
    EXPECT_EQ(policy.judge({}, access).verdict, expected) << access.path;
  }
}

TEST(Judge, WhatComesWithACommandIsJudgedToo) {
  const Policy policy =
      policy_of("{mode: ask, rules: [{match: {cmd_regex: '^(bash|psql)$'}, action: allow}]}");
  const struct {
    Command command;
    Verdict expected;
  } cases[] = {
      {{.text = "cat shadow", .directory = "/etc"}, ask},
      {{.text = "grep -r x .", .directory = "/var/log"}, allow},
      {{.text = "rm -rf *", .directory = "/"}, deny},
      {{.text = "ls", .environment = {{"LC_ALL", "C"}}}, allow},
      {{.text = "ls", .environment = {{"LD_PRELOAD", "/tmp/x.so"}}}, ask},
      {{.text = "git log", .environment = {{"GIT_PAGER", "sh"}}}, ask},
      {{.text = "ls", .secret_variables = {"TOKEN"}}, ask},
      {{.text = "ls", .elevated_to = "root"}, ask},
      {{.text = "wc -l", .has_input = true}, allow},
      {{.text = "bash", .has_input = true}, ask},
      {{.text = "psql", .has_input = true}, ask},
      {{.text = "ls", .typed_into_program = true}, ask},
      {{.text = "ls", .state_unknown = true}, ask},
      {{.text = "rm -rf /", .state_unknown = true}, deny},
  };
  for (const auto& [command, expected] : cases)
    EXPECT_EQ(policy.judge({}, command).verdict, expected) << command.text;
  EXPECT_EQ(policy_of("mode: trusted")
                .judge({}, Command{.text = "ls", .secret_variables = {"TOKEN"}})
                .verdict,
            ask);
}

TEST(Judge, WithoutAPosixShellOnlyRulesAndTheModeAllow) {
  const std::string rules = R"(
rules: [{match: {cmd_regex: '^show '}, action: allow}, {match: {cmd_regex: '^reload'}, action: deny}])";
  expect_verdicts("mode: ask" + rules,
                  {{"show version", allow},
                   {"show interface 'a", allow},
                   {"ls", ask},
                   {"show version\nconf t", ask},
                   {"show version\rconf t", ask},
                   {"show version; conf t", ask},
                   {"show run | redirect flash:x", ask},
                   {"show version\rreload", deny}},
                  {.posix_shell = false});
  expect_verdicts("mode: trusted" + rules,
                  {{"conf t\nend", allow}, {"end\n reload", deny}, {"rm -rf /", deny}},
                  {.posix_shell = false});
}

TEST(Judge, ARefusalNamesThePartTheRuleAndWhatWouldPass) {
  const Policy policy = policy_of(R"(
rules:
  - {name: status, match: {cmd_regex: '^uptime$'}, action: allow}
  - {name: no-rm, match: {cmd_regex: '^rm '}, action: deny, reason: use the trash})");
  const Judgement by_rule = judge_line(policy, "uptime; touch a; rm 'b'");
  EXPECT_THAT(by_rule.reason, testing::AllOf(HasSubstr("\"rm b\""), HasSubstr("rule:no-rm"),
                                             HasSubstr("use the trash")));
  ASSERT_EQ(by_rule.parts.size(), 3U);
  EXPECT_EQ(by_rule.parts[0].rule, "rule:status");
  EXPECT_EQ(by_rule.parts[2].effect, "deletes b");
  const Judgement by_mode = judge_line(policy, "uptime; touch a");
  EXPECT_THAT(by_mode.reason, testing::AllOf(HasSubstr("\"touch a\""), HasSubstr("mode:locked")));
  EXPECT_THAT(by_mode.next_step, HasSubstr("^uptime$"));
}

TEST(Judge, OnlyReadsDoesNotDependOnTheVerdict) {
  EXPECT_TRUE(judge_line(policy_of(""), "uptime | wc -l").only_reads);
  for (const char* line :
       {"touch m", "ls > m", "cat .env", "$x", "find /var/log | xargs grep -r x"}) {
    EXPECT_FALSE(judge_line(policy_of("mode: trusted"), line).only_reads) << line;
  }
}

TEST(Judge, TextPastALimitIsDeniedInEveryMode) {
  const Policy policy = policy_of("mode: trusted");
  const std::size_t deep = 100'000;
  for (const std::string& text :
       {std::string(shell::kMaxTextBytes + 1, 'a'), repeated("( ", deep), repeated("$(", deep),
        repeated("${a:-", deep), repeated("$((", deep), repeated("{ ", deep), repeated("if ", deep),
        repeated("f() ", deep), repeated("env ", kMaxWrappers + 2) + "ls",
        repeated("eval ", kMaxWrappers + 2) + "ls",
        "a=" + std::string(4000, 'a') + "; echo " + repeated("$a ", 2000)}) {
    const Judgement judgement = judge_line(policy, text);
    EXPECT_EQ(judgement.verdict, deny) << text.substr(0, 20);
    EXPECT_THAT(judgement.reason, HasSubstr("(limit)")) << text.substr(0, 20);
  }
}

TEST(Judge, ALongScriptIsJudgedToItsEnd) {
  const Policy policy = policy_of("mode: ask");
  const std::string script = repeated("echo a  # " + std::string(600, 'a') + '\n', 2000);
  ASSERT_GT(script.size(), 1U << 20U);
  EXPECT_THAT(judge_line(policy, script + "touch m").reason,
              testing::StartsWith("\"touch m\" needs approval"));
}

}  // namespace
}  // namespace sshgate::policy
