#include <random>

#include <gmock/gmock.h>

#include "front/install/entry.hpp"
#include "front/install/json_edit.hpp"
#include "support/results.hpp"

namespace sshgate::install {
namespace {

using test::must;

const Client kJsonClient{.config = "mcp.json", .defaults = {{"type", "stdio"}}};
const Client kTomlClient{.config = "config.toml", .servers_key = "mcp_servers"};
const ServerCommand kServer{"/opt/a \"b\"/sshgate", {"mcp"}};

const std::vector<std::string> kJsonSettings = {
    R"({"mcpServers": {}})",
    "{\n  \"mcpServers\": {\n    \"other\": {\"args\": [\"}\", 1.50, null]}\n  },\n  \"z\": 1\n}\n",
    "// mine\n{\n\t\"mcpServers\": { /* { */\n\t\t\"a\": \"\\\"//\" // last\n\t}\n}",
    "{\n  /** doc **/\n  \"mcpServers\": {\n    \"a\": 1 /* and */\n  }\n}",
    "\xEF\xBB\xBF{\r\n  \"mcpServers\": {\r\n    \"a\": true,\r\n  },\r\n}\r\n",
};
const std::vector<std::string> kTomlSettings = {
    "",
    "# mine\nmodel = 'x' # note\n\n[mcp_servers.other]\nargs = [\n  \"]\", # [\n]\n",
    "text = \"\"\"\n[mcp_servers.sshgate]\n\"\"\"\r\n[projects.\"/a.b\"]\r\nx = { y = 1979-05-27 "
    "07:32:00Z }\r\n",
    "[mcp_servers.sshgate2]\ncommand = \"x\"\n",
};

TEST(ClientSettings, AddingAndRemovingTheEntryGivesBackEveryByte) {
  for (const auto* client : {&kJsonClient, &kTomlClient}) {
    for (const auto& text : client == &kJsonClient ? kJsonSettings : kTomlSettings) {
      const auto added = must(with_entry(text, *client, kServer));
      EXPECT_THAT(added, testing::HasSubstr(R"("/opt/a \"b\"/sshgate")"));
      EXPECT_EQ(must(with_entry(added, *client, kServer)), added);
      EXPECT_EQ(must(without_entry(added, *client)), text);
    }
  }
}

TEST(ClientSettings, AFileOfCommentsAloneKeepsThem) {
  for (const std::string comment : {"// only", "/* only */", "// a\r\n// b"}) {
    const auto added = must(with_entry(comment, kJsonClient, kServer));
    EXPECT_THAT(added, testing::StartsWith(comment));
    EXPECT_TRUE(must(parse_settings(added)).contains("mcpServers"));
  }
  EXPECT_TRUE(must(parse_settings("// ends at a bare CR\r{\"a\": 1}")).contains("a"));
  EXPECT_FALSE(with_entry("/* never closed", kJsonClient, kServer));
}

TEST(ClientSettings, AnEntryThatExistsKeepsTheUsersOwnKeys) {
  const ServerCommand server{"/new", {"mcp"}};
  EXPECT_EQ(
      must(with_entry(
          R"({"mcpServers":{"sshgate":{"command":"/old","args":[ "mcp" ],"type":"x","env":{}}}})",
          kJsonClient, server)),
      R"({"mcpServers":{"sshgate":{"command":"/new","args":[ "mcp" ],"type":"x","env":{}}}})");
  const std::string toml =
      "[mcp_servers.\"sshgate\"]\ncommand = '/old' # why\n"
      "[mcp_servers.sshgate.env]\nA = '1'\n# next\n[b]\n";
  EXPECT_EQ(must(with_entry(toml, kTomlClient, server)),
            "[mcp_servers.\"sshgate\"]\ncommand = \"/new\" # why\nargs = [\"mcp\"]\n"
            "[mcp_servers.sshgate.env]\nA = '1'\n# next\n[b]\n");
  EXPECT_EQ(must(without_entry(toml, kTomlClient)), "# next\n[b]\n");
}

TEST(ClientSettings, RefusesWhatItCannotParse) {
  for (const char* text : {"{", "[]", "{} x", R"({"mcpServers": []})", "{'a': 1}", "/ {}"}) {
    EXPECT_FALSE(with_entry(text, kJsonClient, kServer)) << text;
  }
  for (const char* text : {"[a", "a = \"b", "a = [1", "a b = 1", "a = 1 2", "mcp_servers = {}",
                           "[mcp_servers]\nsshgate = { command = 'x' }"}) {
    EXPECT_FALSE(with_entry(text, kTomlClient, kServer)) << text;
  }
}

TEST(ClientSettings, DamagedFilesAreRefusedOrStillMeanTheSame) {
  std::mt19937 random{3};
  constexpr std::string_view kSigns = "{}[]\",:/*\\\n #='.a";
  const auto damaged = [&](const std::vector<std::string>& texts) {
    auto text = texts[random() % texts.size()];
    for (auto edits = 1 + random() % 2; edits > 0; --edits) {
      text.replace(random() % (text.size() + 1), random() % 3, random() % 2,
                   kSigns[random() % kSigns.size()]);
    }
    return text;
  };
  for (int round = 0; round < 2000; ++round) {
    if (const auto toml = with_entry(damaged(kTomlSettings), kTomlClient, kServer)) {
      ASSERT_EQ(must(with_entry(*toml, kTomlClient, kServer)), *toml);
    }
    const auto text = damaged(kJsonSettings);
    const auto added = with_entry(text, kJsonClient, kServer);
    if (!added) continue;
    auto expected = must(parse_settings(text));
    expected.emplace("mcpServers", json::object{});
    ASSERT_EQ(must(parse_settings(must(without_entry(*added, kJsonClient)))), expected) << text;
  }
}

}  // namespace
}  // namespace sshgate::install
