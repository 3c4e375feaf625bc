#include <gmock/gmock.h>

#include "judging.hpp"
#include "policy/rules/edits.hpp"

namespace sshgate::policy {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kAgentSshPolicy = R"(version: 1
rules:
  - name: readonly
    priority: 10
    match: { cmd_regex: '^(systemctl status|journalctl|uptime)\b' }
    action: allow
  - name: catastrophic
    priority: 100
    match: { cmd_regex: '\b(rm\s+-rf|mkfs|dd|shutdown|reboot|init\s+0|userdel)' }
    action: deny
host_overrides:
  host:web-1:
    rules:
      - priority: 20
        match: { cmd_regex: '^systemctl status\b' }
        action: allow
rule_groups:
  readonly:
    rules:
      - priority: 10
        match: { cmd_regex: '^(uptime|whoami)\b' }
        action: allow
output:
  max_bytes: 16384
  redact:
    - '(?i)(password|passwd|secret|token)\s*[=:]\s*\S+'
)";

TEST(PolicyFile, ReadsAgentSshsFormatHoweverItWasSaved) {
  std::string windows = "\xEF\xBB\xBF";
  for (const char c : kAgentSshPolicy) windows += c == '\n' ? "\r\n" : std::string{c};
  for (const std::string_view text : {kAgentSshPolicy, std::string_view{windows}}) {
    expect_verdicts(text, {{"uptime", Verdict::allow},
                           {"uptime; id", Verdict::deny},
                           {"whoami", Verdict::deny},
                           {"journalctl -g reboot", Verdict::deny}});
    EXPECT_EQ(policy_of(text).options().max_output_bytes, 16384U);
    EXPECT_EQ(policy_of(text).options().redact.size(), 1U);
  }
  EXPECT_EQ(policy_of(Policy::starter_text()).mode_of({}), Mode::ask);
}

TEST(PolicyFile, ReadsEveryOption) {
  const Options options = policy_of(R"(
require_session: true
reveal_addresses: true
approvals: {notify: say hello, expire_after: 5m, max_pending: 3, in_client: false}
limits: {requests_per_minute: 7, tunnel_lifetime: never})")
                              .options();
  EXPECT_TRUE(options.require_session && options.reveal_addresses && !options.approve_in_client);
  EXPECT_EQ(options.notify, "say hello");
  EXPECT_EQ(options.approval_lifetime, 5min);
  EXPECT_EQ(options.max_pending, 3U);
  EXPECT_EQ(options.requests_per_minute, 7U);
  EXPECT_EQ(options.tunnel_lifetime, std::nullopt);
  EXPECT_EQ(policy_of("limits: {tunnel_lifetime: 1h}").options().tunnel_lifetime, 1h);
}

TEST(PolicyFile, AMistakeIsAnErrorWithItsPlace) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"rulez: []", "rules"},
      {"mode: aks", "ask"},
      {"version: 2", "version 1"},
      {"rules: [{match: {cmd_regex: a}}]", "no action"},
      {"rules: [{action: allow}]", "either a cmd_regex or a path"},
      {"rules: [{match: {cmd_regex: a, path: /a}, action: allow}]", "either a cmd_regex or a path"},
      {"rules: [{match: {cmd_regexp: a}, action: deny}]", "cmd_regex"},
      {"rules: [{match: {cmd_regex: '^rm(?! -i)'}, action: deny}]", "lookahead"},
      {"rules: [{match: {cmd_regex: '('}, action: deny}]", "not valid"},
      {R"(rules: [{match: {cmd_regex: "^rm\b"}, action: deny}])", "single quotes"},
      {"rules: [{match: {path: srv}, action: deny}]", "starts at /"},
      {"rules: [{match: {cmd_regex: a, sudo: true}, action: allow}]", "for path rules"},
      {"rules: [{name: a, match: {path: /a}, action: ask}, {name: a, match: {path: /b}, action: "
       "ask}]",
       "another rule"},
      {"host_overrides: {web-1: {}}", "host:NAME"},
      {"host_overrides: {'host:a': {guards: {fork-bom: ask}}}", "fork-bomb"},
      {"host_overrides: {'host:a': {guards: {fork-bomb: allow}}}", "ask"},
      {"output: {redact: ['(?<=a)b']}", "lookbehind"},
      {"approvals: {expire_after: soon}", "soon"},
      {"limits: {requests_per_minute: 0}", "requests_per_minute"},
      {"commands: {tool: {optoins: -a}}", "options"},
  };
  for (const auto& [yaml, expected] : cases) {
    const Error error = test::error_of(Policy::parse("\n" + std::string{yaml}, "policy.yaml"));
    EXPECT_EQ(error.code, ErrorCode::invalid);
    EXPECT_THAT(error.cause, testing::HasSubstr("policy.yaml, line 2, column ")) << yaml;
    EXPECT_THAT(error.cause + error.next_step, testing::HasSubstr(expected)) << yaml;
  }
}

TEST(PolicyEdits, ChangeOnlyWhatTheyName) {
  const std::string text =
      "# Ours.\nrules:\n  - name: a  # Keep.\n    match: { cmd_regex: '^a' }\n    action: "
      "allow\nmode: ask\n";
  const Rule before = policy_of(text).book().rules.front();
  Rule after = before;
  after.action = Verdict::deny;
  std::string expected = text;
  expected.replace(expected.find("allow"), 5, "deny");
  EXPECT_EQ(test::must(update_rule(text, {}, "a", before, after)), expected);

  const std::string added =
      test::must(add_rule(text, {}, {.name = "b", .cmd_regex = R"(^b: '#\b)"}));
  EXPECT_EQ(policy_of(added).book().rules.back().cmd_regex, R"(^b: '#\b)");
  EXPECT_EQ(test::must(remove_rule(added, {}, "b")), text);
  EXPECT_THAT(test::error_of(add_rule(text, {}, before)).cause, testing::HasSubstr("already"));
  EXPECT_THAT(test::error_of(remove_rule(text, {}, "1")).cause, testing::HasSubstr("no rule"));
}

TEST(PolicyEdits, StampingCopiesAndRemembersTheGroup) {
  const RuleList host{RuleList::Kind::override, "host:web-1"};
  const std::string once = test::must(stamp_group(kAgentSshPolicy, host, "readonly"));
  const std::string twice =
      test::must(remove_group(test::must(stamp_group(once, host, "readonly")), "readonly"));
  const std::vector<Rule> rules = test::must(rules_in(policy_of(twice).book(), host));
  ASSERT_EQ(rules.size(), 2U);
  EXPECT_EQ(rules.back().group, "readonly");
  expect_verdicts(twice, {{"whoami", Verdict::allow}}, {.name = "web-1"});
  EXPECT_EQ(test::must(unstamp_group(once, host, "readonly")), kAgentSshPolicy);
}

}  // namespace
}  // namespace sshgate::policy
