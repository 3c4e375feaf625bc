#include <sys/stat.h>

#include "calls.hpp"

namespace sshgate::test {
namespace {

TEST(Init, WritesPrivateStartersOnceAndNeverOverwrites) {
  const Gateway gateway{""};
  EXPECT_THAT(said(gateway, {"init"}, 2), HasSubstr("--no-passphrase"));
  EXPECT_FALSE(gateway.home().exists("policy.yaml"));
  EXPECT_THAT(said(gateway, {"init", "--no-passphrase"}), HasSubstr("can approve its own"));
  EXPECT_THAT(gateway.home().read("policy.yaml"), HasSubstr("mode: ask"));
  struct stat status{};
  ASSERT_EQ(::stat(gateway.home().path("inventory.yaml").c_str(), &status), 0);
  EXPECT_EQ(status.st_mode & 0777, 0600U);

  EXPECT_THAT(said(gateway, {"setup"}), HasSubstr("already set up"));
  gateway.home().write("inventory.yaml", "hosts: [\n");
  EXPECT_THAT(said(gateway, {"init-config", "--no-passphrase"}, 2),
              HasSubstr("inventory.yaml, line 2"));
  said(gateway, {"host", "add", "a", "--addr", "a.example"}, 2);
  EXPECT_EQ(gateway.home().read("inventory.yaml"), "hosts: [\n");
}

TEST(HostVerbs, KeepCommentsOrderUnknownKeysAndLineEndings) {
  const Gateway gateway;
  const std::string original =
      "# fleet\r\nowner: ops\r\nhosts:\r\n  old:  # first\r\n    addr: 192.0.2.1  # rack 4\r\n"
      "    colour: red\r\ngroups:\r\n  pair: { hosts: [old] }\r\n";
  gateway.home().write("inventory.yaml", original);
  said(gateway, {"inventory", "add", "new", "--addr", "192.0.2.2", "--port", "2222", "--tags",
                 "a,b", "--jump", "old", "--allow-sudo", "--identity-file", "key"});
  said(gateway, {"host", "update", "old", "--addr", "192.0.2.9"});
  EXPECT_THAT(
      gateway.home().read("inventory.yaml"),
      HasSubstr("192.0.2.9  # rack 4\r\n    colour: red\r\n  new:\r\n    addr: 192.0.2.2\r\n"));
  const std::string listed = said(gateway, {"host", "ls"});
  EXPECT_THAT(listed, HasSubstr("192.0.2.2:2222 via old"));
  EXPECT_THAT(listed, HasSubstr(gateway.workspace().path("key")));

  const std::pair<Gateway::Words, std::string_view> refused[] = {
      {{"host", "add", "new", "--addr", "x"}, "already a host"},
      {{"host", "add", "pair", "--addr", "x"}, "already a host or group"},
      {{"host", "add", "x"}, "needs an address"},
      {{"host", "add", "x", "--addr=-oX=y"}, "addr must be"},
      {{"host", "add", "x", "--addr", "x", "--user", "a;b"}, "user must be"},
      {{"host", "add", "x", "--addr", "x", "--port", "0"}, "port must be"},
      {{"host", "add", "x", "--addr", "x", "--jump", "odl"}, "did you mean \"old\""},
      {{"host", "add", "a\nb: c", "--addr", "x"}, "name must be"},
      {{"host", "update", "old", "--jump", "new"}, "cycle"},
      {{"host", "update", "old", "--unset", "addr"}, "has no addr"},
      {{"host", "update", "old"}, "no change"},
      {{"host", "rm", "old"}, "new is reached through old"},
  };
  for (const auto& [words, expected] : refused)
    EXPECT_THAT(said(gateway, words, 2), HasSubstr(expected));

  said(gateway, {"host", "rm", "new"});
  said(gateway, {"host", "update", "old", "--addr", "192.0.2.1"});
  EXPECT_EQ(gateway.home().read("inventory.yaml"), original);
  said(gateway, {"host", "rm", "old"});
  EXPECT_THAT(gateway.home().read("inventory.yaml"), HasSubstr("pair: { hosts: [] }"));
}

TEST(Hosts, ShowsAnAgentAddressesOnlyWhenThePolicySaysSo) {
  const Gateway gateway{"mode: ask\n"};
  gateway.add_host_entry("web",
                         "addr: 192.0.2.1, user: deploy, identity_file: /keys/k, "
                         "password: hunter2, tags: [a], os: linux, description: \"x\\ey\"");
  gateway.add_host_entry("db", "addr: 192.0.2.2, mode: read-only");
  EXPECT_EQ(to_json(gateway.json({"profiles", "--tag", "a"}).at("hosts")),
            R"([{"name":"web","mode":"ask","tags":["a"],"description":"x\u001by","os":"linux"}])");
  EXPECT_EQ(said(gateway, {"hosts"}),
            "NAME  MODE       OS     TAGS  DESCRIPTION\n"
            "web   ask        linux  a     x\\x1by\n"
            "db    read-only\n");
  EXPECT_EQ(array_at(gateway.json({"hosts", "--fields", "hosts"}), "hosts").size(), 2U);
  EXPECT_THAT(gateway.call({"hosts", "--fields", "hsots"}).err, HasSubstr("none of those fields"));
  gateway.set_policy("mode: ask\nreveal_addresses: true\n");
  const std::string revealed = said(gateway, {"list"}) + said(gateway, {"list", "--json"});
  EXPECT_THAT(revealed, HasSubstr("deploy@192.0.2.1"));
  EXPECT_THAT(revealed, HasSubstr(R"("addr":"192.0.2.2","port":22}]})"));
  EXPECT_THAT(revealed, Not(testing::ContainsRegex("hunter2|/keys")));
}

TEST(HostVerbs, AnAgentsChangeWaitsForTheOperator) {
  const Gateway gateway{"mode: ask\n"};
  gateway.add_host_entry("web", "addr: 192.0.2.1");
  const std::string as_operator = protect(gateway);
  const std::string before = gateway.home().read("inventory.yaml");
  said(gateway, {"host", "ls"}, 6);
  EXPECT_THAT(said(gateway, {"host", "add", "x", "--addr", "x", "--password"}, 2, "hunter2\n"),
              HasSubstr("only the operator"));

  const auto request =
      gateway.json({"host", "update", "web", "--addr", "192.0.2.7", "--mode", "trusted"});
  ASSERT_EQ(text_at(request, "status"), "pending");
  EXPECT_EQ(gateway.home().read("inventory.yaml"), before);
  EXPECT_THAT(to_json(request) + said(gateway, {"jobs"}), Not(HasSubstr("192.0.2.1")));
  const std::string review = said(gateway, {"approvals", as_operator});
  EXPECT_THAT(review, HasSubstr("addr \"192.0.2.7\""));
  EXPECT_THAT(review, HasSubstr("mode trusted (was mode ask)"));

  said(gateway, {"approve", text_at(request, "id"), as_operator});
  said(gateway, {"wait", text_at(request, "id")});
  EXPECT_THAT(gateway.home().read("inventory.yaml"), HasSubstr("192.0.2.7, mode: trusted"));
}

}  // namespace
}  // namespace sshgate::test
