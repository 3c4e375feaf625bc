#include <gmock/gmock.h>

#include "base/os/file.hpp"
#include "base/text.hpp"
#include "inventory/import/imported.hpp"
#include "support/locations.hpp"
#include "support/results.hpp"

namespace sshgate::inventory {
namespace {

Result<Imported> import_text(Tool tool, std::string text, std::optional<std::string> policy = {}) {
  return read_import({tool, "/old/config", std::move(text), std::move(policy),
                      [](std::string_view name) { return to_lower(name) + ".example"; }});
}

std::string sample(const std::string& name) {
  return test::must(os::read_file(test::source_path("tests/inventory/samples/" + name), 1 << 16));
}

TEST(Import, GivesEachToolsHostTheKeysOfOurs) {
  struct Case {
    Tool tool;
    std::string text;
    std::string_view first_entry;
  };
  const Case cases[] = {
      {Tool::agentssh, sample("agentssh/inventory.yaml"),
       R"({"addr":"192.0.2.11","user":"deploy","identity_file":"~/.ssh/shop","tags":["web","live"],
           "host_key_policy":"accept-new"})"},
      {Tool::agent_ssh_cli, sample("agent-ssh-cli.json"),
       R"({"addr":"192.0.2.20","port":2222,"user":"app","tags":["app"],"allow_sudo":true,
           "sudo_user":"postgres","auto_key":false})"},
      {Tool::pi_ssh, sample("pi-ssh.json"),
       R"({"addr":"stage.example.com","port":22,"user":"ci","identity_file":"/keys/stage",
           "auto_key":false,"tunnels":{
           "pg":{"kind":"local","listen":"127.0.0.1:15432","to":"pg.internal:5432"},
           "demo":{"kind":"remote","listen":"[::1]:8080","to":"127.0.0.1:3000",
                   "description":"a preview"}}})"},
      {Tool::sshctl, sample("sshctl.json"),
       R"({"addr":"192.0.2.30","user":"Administrator","identity_file":"~/.ssh/desk","os":"windows",
           "description":"Test desktop"})"},
      {Tool::sshctl,
       "\xEF\xBB\xBF{\r\n\t\"a\":{\"Host\":\"env:DB\",\"PORT\":\"2200\",\"password\":\"env:P\"}}",
       R"({"addr":"db.example","port":2200,"password":"env:P","auto_key":false})"},
      {Tool::sshctl,
       R"({"a":{"host":"h","targetOs":" Mac ","description":"\ud83d\ude80 \\ud83d"}})",
       R"({"addr":"h","os":"macos","description":"🚀 \\ud83d","auto_key":false})"},
      {Tool::vssh, sample("vssh.json"),
       R"({"addr":"box.example.com","identity_file":"/keys/box","user":"root"})"},
      {Tool::vssh, R"({"host":"h","user":"u","keyPath":"keys\/k"})",
       R"({"addr":"h","user":"u","identity_file":"/old/keys/k"})"},
  };
  for (const auto& [tool, text, first_entry] : cases) {
    const auto imported = test::must(import_text(tool, text));
    const json::object& entry = imported.hosts.at(0).entry;
    EXPECT_TRUE(entry == test::must(parse_json_object(first_entry))) << to_json(entry);
  }
}

TEST(Import, NamesWhatMustBeSetByHand) {
  using testing::Contains;
  using testing::HasSubstr;
  const auto vssh = test::must(import_text(
      Tool::vssh,
      R"({"host":"h","plugins":{"enabled":["grafana","file-editor"],"disabled":["docker"]}})"));
  EXPECT_THAT(vssh.notes, testing::ElementsAre(HasSubstr("`sshgate plugins enable grafana`"),
                                               HasSubstr("`sshgate plugins disable docker`")));
  EXPECT_THAT(test::must(import_text(Tool::pi_ssh, sample("pi-ssh.json"))).notes,
              Contains(HasSubstr("active profile was \"stage\"")));
}

TEST(Import, ARestrictionThatIsNotUnderstoodIsNeverDropped) {
  const auto misspelt = test::must(
      import_text(Tool::agent_ssh_cli, R"([{"name":"a","host":"h","comandBlacklist":["rm"]}])"));
  EXPECT_THAT(misspelt.hosts[0].lost_rules, testing::ElementsAre(testing::HasSubstr("comandBl")));

  const auto narrowed = test::must(import_text(
      Tool::agentssh, "hosts: {a: {addr: h}, b: {addr: h}}",
      "host_overrides: {'host:a': {rules: [{match: {cmd_regex: x, user: y}, action: allow}]}}"));
  EXPECT_EQ(narrowed.hosts[0].lost_rules.size(), 1U);
  EXPECT_TRUE(narrowed.hosts[0].rules.empty());
  EXPECT_TRUE(narrowed.hosts[1].lost_rules.empty());
}

TEST(Import, AnOverrideThatNamesNoHostExactlyIsNeverDroppedInSilence) {
  const auto with_override = [](const std::string& key) {
    return test::must(import_text(
        Tool::agentssh, "hosts: {a: {addr: h, tags: [t]}, b: {addr: h}}\ngroups: {g: {tags: [t]}}",
        "host_overrides: {'" + key + "': {rules: [{match: {cmd_regex: x}, action: deny}]}}"));
  };
  for (const auto* key : {"Host:a", "host:A", "host: a", "G", "Group:g"}) {
    const auto near = with_override(key);
    EXPECT_THAT(near.hosts[0].lost_rules, testing::ElementsAre(testing::HasSubstr("may mean")));
    EXPECT_TRUE(near.hosts[1].lost_rules.empty()) << key;
  }
  EXPECT_THAT(with_override("host:c").notes,
              testing::ElementsAre(testing::HasSubstr("reaches no host")));
  EXPECT_TRUE(with_override("g").notes.empty());
}

TEST(Import, CommentsAreSkippedAndNoKeyThatIsLeftOutShowsASecret) {
  const auto commented = test::must(
      import_text(Tool::sshctl,
                  "// exported\r\n{\"a\":{\"host\":\"h\", // \"password\":\"old\",\r\n"
                  "/* new:\r\n **/ \"password\":\"p//w/*\", /* moved */ \"port\": 2200}}"));
  EXPECT_TRUE(commented.notes.empty());
  EXPECT_EQ(commented.hosts.at(0).secrets.at("password"), "p//w/*");
  EXPECT_EQ(integer_at(commented.hosts.at(0).entry, "port"), 2200);

  for (const std::string stray : {"/ ", "/* ", "; ", "x"}) {
    const auto imported = test::must(
        import_text(Tool::vssh, R"({"host":"h", )" + stray + R"("password":"hunter2"})"));
    ASSERT_EQ(imported.notes.size(), 1U);
    EXPECT_THAT(imported.notes[0], testing::Not(testing::HasSubstr("hunter2")));
  }
}

TEST(Import, AWindowsPathIsNotTakenForARelativeOne) {
  for (const std::string path : {R"(C:\\Users\\me\\id)", "c:/keys/id", R"(~\\.ssh\\id)"}) {
    const auto imported =
        test::must(import_text(Tool::vssh, R"({"host":"h","keyPath":")" + path + "\"}"));
    EXPECT_FALSE(imported.hosts.at(0).entry.contains("identity_file"));
    EXPECT_THAT(imported.notes, testing::ElementsAre(testing::HasSubstr("Windows path")));
  }
}

TEST(Import, RefusesBadFilesWithTheirLineAndNoSecret) {
  const std::pair<std::string, std::string_view> cases[] = {
      {R"([{"name":"a","host":"-oX=y"}])", "host must be"},
      {R"([{"name":"a","host":"h","port":"ssh"}])", "port must be"},
      {R"([{"name":"a","host":"h","jumpHost":"b"}])", "no host is named \"b\""},
      {R"([{"name":"a","host":"h"},{"name":"a","host":"i"}])", "a second host"},
      {R"([{"host":"h"}])", "has no name"},
      {R"([{"name":"a","password":"hunter2"}])", "has no address"},
      {R"([{"name":"a","host":"h","password":"hunter2)", "end of stream"},
      {R"([{"name":"a","host":"h","commandBlacklist":{"x":1}}])", "must be a list"},
      {R"({"profiles":{}})", "must be a list"},
  };
  for (const auto& [text, expected] : cases) {
    const Error error = test::error_of(import_text(Tool::agent_ssh_cli, text));
    EXPECT_THAT(error.cause, testing::StartsWith("/old/config, line "));
    EXPECT_THAT(error.cause, testing::HasSubstr(expected));
    EXPECT_THAT(error.cause, testing::Not(testing::HasSubstr("hunter2")));
  }
}

}  // namespace
}  // namespace sshgate::inventory
