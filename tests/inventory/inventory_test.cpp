#include "inventory/inventory.hpp"

#include <gmock/gmock.h>

#include "base/text.hpp"
#include "inventory/syntax.hpp"
#include "support/results.hpp"

namespace sshgate::inventory {
namespace {

using test::error_of;
using test::must;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kFleet = R"(version: 1
transport: native           # a comment
host_key_policy: accept-new
known_hosts: ~/keys
owner: ops
hosts:
  web-1:
    addr: 10.0.0.11
    user: deploy
    identity_file: ~/.ssh/web-1
    tags: [web, prod]
    mdoe: locked
  web-2: {addr: "[::1]", port: 2222, tags: web, mode: Read-Only, host_key_policy: strict}
  db:
    ssh_config_alias: db.prod
    jump: web-1
    user: CORP\ann
    socks: 127.0.0.1:1080
    tags: [prod]
    tunnels:
      pg: {listen: 5432, to: "db:5432"}
groups:
  prod: { tags: [prod] }
  front: { tags: [web, prod], hosts: [web-1] }
  pair: { hosts: [web-2, db] }
  nobody: { tags: [none] }
)";

TEST(Inventory, ReadsHostsWithTheFilesDefaults) {
  const auto inventory = must(Inventory::parse(kFleet, "inventory.yaml"));
  const Host& web = *must(inventory.host("web-1"));
  EXPECT_EQ(web.identity_file, "~/.ssh/web-1");
  EXPECT_EQ(web.host_key_policy, HostKeyPolicy::accept_new);
  EXPECT_EQ(web.known_hosts, "~/keys");
  EXPECT_THAT(web.groups, ElementsAre("prod", "front"));
  const Host& second = *must(inventory.host("web-2"));
  EXPECT_EQ(second.addr, "::1");
  EXPECT_EQ(second.port, 2222);
  EXPECT_EQ(second.mode, policy::Mode::read_only);
  EXPECT_EQ(second.host_key_policy, HostKeyPolicy::strict);
  const Host& db = *must(inventory.host("db"));
  EXPECT_EQ(db.socks, "socks5://127.0.0.1:1080");
  EXPECT_EQ(db.tunnels.at("pg").kind, "local");

  ASSERT_EQ(inventory.unknown_keys().size(), 2U);
  EXPECT_THAT(inventory.unknown_keys()[1].cause, HasSubstr("line 12"));
  EXPECT_THAT(inventory.unknown_keys()[1].next_step, HasSubstr("mode"));
  EXPECT_TRUE(must(Inventory::parse(Inventory::starter_text(), "f")).hosts().empty());
}

TEST(Inventory, SelectsTargetsOrSaysWhatWasMeant) {
  const auto inventory = must(Inventory::parse(kFleet, "inventory.yaml"));
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"db", "db"},
      {"prod", "web-1 db"},
      {"front", "web-1"},
      {"tag:web", "web-1 web-2"},
      {"db, pair,tag:prod", "db web-2 web-1"},
      {"Web-1", "no host or group is named \"Web-1\"; did you mean \"web-1\"?"},
      {"web", "no host or group is named \"web\"; did you mean \"tag:web\"?"},
      {"db,tag:wbe", "no host has the tag \"wbe\"; did you mean \"tag:web\"?"},
      {"nobody", "group \"nobody\" has no hosts"},
      {",", "no host or group"},
  };
  for (const auto& [target, expected] : cases) {
    const auto hosts = inventory.select(target);
    if (!hosts) {
      EXPECT_THAT(hosts.error().cause + "; " + hosts.error().next_step, HasSubstr(expected));
      continue;
    }
    std::vector<std::string> names;
    for (const Host* host : *hosts) names.push_back(host->name);
    EXPECT_EQ(join(names, " "), expected);
  }
  EXPECT_THAT(error_of(inventory.host("prod")).cause, HasSubstr("several hosts"));
}

TEST(Inventory, RefusesWhatCouldBeMisreadWithoutQuotingIt) {
  const std::pair<std::string, std::string_view> cases[] = {
      {"a: {addr: -oX=hidden}", "addr must be a host name"},
      {"a: {addr: 'hidden;b'}", "addr must be a host name"},
      {"a: {addr: 'hidden:22'}", "only a host name"},
      {"a: {addr: me@hidden}", "only a host name"},
      {"a: {addr: x, user: -oX=hidden}", "user must be"},
      {"a: {addr: x, user: 'hidden;b'}", "user must be"},
      {"a: {addr: x, user: '$(hidden)'}", "user must be"},
      {"a: {addr: x, sudo_user: 'hidden -s'}", "sudo_user must be"},
      {"a: {ssh_config_alias: '`hidden`'}", "ssh_config_alias must be"},
      {"a: {addr: x, identity_file: \"hidden\\nx\"}", "one line"},
      {"a: {addr: x, socks: 'socks5://u:hidden@p:1'}", "no user or password"},
      {"a: {addr: x, port: 70000}", "up to 65535"},
      {"a: {addr: x, mode: open}", "one of trusted"},
      {"a: {addr: x, Mode: locked}", "unknown key \"Mode\""},
      {"a: {addr: x, password:hidden}", "unknown key \"password\""},
      {"a: {addr: x, password: [hidden]}", "must be text"},
      {"a: {user: hidden}", "has no addr"},
      {"../a: {addr: x}", "name must be"},
      {"\"a\\u202e\": {addr: x}", "name must be"},
      {"a: {addr: x, jump: hidden@10.1.1.1}", "not a host of this file"},
      {"{a: {addr: x, jump: b}, b: {addr: x, jump: a}}", "cycle"},
      {"{}\ngroups: {g: {hosts: [me@hidden]}}", "not a host of this file"},
      {"{}\nversion: 2", "newer format"},
  };
  for (const auto& [hosts, expected] : cases) {
    const Error error = error_of(Inventory::parse("hosts:\n  " + hosts, "inventory.yaml"));
    EXPECT_THAT(error.cause, HasSubstr("inventory.yaml, line ")) << hosts;
    EXPECT_THAT(error.cause, HasSubstr(expected)) << hosts;
    EXPECT_THAT(error.cause + error.next_step, Not(HasSubstr("hidden"))) << hosts;
  }
}

TEST(Inventory, SaysThatJumpTakesAName) {
  const auto parsed =
      Inventory::parse("hosts: {a: {addr: x, jump: me@10.1.1.1}}", "inventory.yaml");
  EXPECT_THAT(error_of(parsed).next_step, HasSubstr("`jump` takes a host's name"));
}

TEST(Inventory, AnyTextBecomesAName) {
  const std::pair<std::string, std::string_view> cases[] = {
      {"web-1", "web-1"},     {"Target Machine", "Target-Machine"},
      {"生产 (1)", "生产-1"}, {"../x", "x"},
      {"\x1b\xff", "host"},
  };
  for (const auto& [text, name] : cases) EXPECT_EQ(must(as_name(name_from(text))), name);
}

}  // namespace
}  // namespace sshgate::inventory
