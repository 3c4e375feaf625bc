#include <gmock/gmock.h>

#include "base/os/file.hpp"
#include "support/gateway.hpp"
#include "support/locations.hpp"

namespace sshgate::test {
namespace {

using testing::HasSubstr;

class Install : public testing::Test {
 protected:
  // No client that happens to be on this machine is found or run.
  Install() { gateway.environment["PATH"] = programs.path(); }

  Scratch programs;
  Gateway gateway;
  const Scratch& home = gateway.user_home();
};

TEST_F(Install, KnowsEachClientsFilesAndIsIdempotent) {
  const std::array<std::string, 3> cases[] = {
      {"claude-code", ".claude.json", ".claude/skills"},
      {"claude-desktop", ".config/Claude/claude_desktop_config.json", ""},
      {"cursor", ".cursor/mcp.json", ".agents/skills"},
      {"codex", ".codex/config.toml", ".agents/skills"},
      {"vscode", ".config/Code/User/mcp.json", ".agents/skills"},
      {"gemini", ".gemini/settings.json", ".agents/skills"},
      {"windsurf", ".config/devin/mcp_config.json", ".agents/skills"},
      {"cline", ".cline/data/settings/cline_mcp_settings.json", ".agents/skills"},
      {"antigravity", ".gemini/config/mcp_config.json", ".gemini/config/skills"},
      {"pi", ".pi/agent/mcp.json", ".agents/skills"},
  };
  for (const auto& [client, config, skills] : cases) {
    const auto skill = skills + "/sshgate-remote-work/SKILL.md";
    EXPECT_THAT(gateway.call({"install", client, "--dry-run"}).out, HasSubstr(config));
    EXPECT_FALSE(home.exists(config));

    ASSERT_EQ(gateway.call({"install", client}).exit_code, 0) << client;
    EXPECT_EQ(home.read(config), gateway.call({"install", client, "--print"}).out);
    EXPECT_THAT(home.read(config), testing::AllOf(HasSubstr(program_path("sshgate")),
                                                  HasSubstr(gateway.home().path())));
    EXPECT_EQ(home.exists(skill), !skills.empty()) << client;
    EXPECT_THAT(gateway.call({"install", client}).out, HasSubstr("nothing to change"));

    ASSERT_EQ(gateway.call({"uninstall", client}).exit_code, 0) << client;
    EXPECT_THAT(home.read(config), Not(HasSubstr("sshgate")));
    EXPECT_FALSE(home.exists(skill));
  }
}

TEST_F(Install, BacksUpAndLeavesABrokenFileAlone) {
  const std::string mine = "{\n  // mine\n  \"mcpServers\": {}\n}\n";
  const std::string broken = "{\n\"servers\": {,}";
  home.write(".cursor/mcp.json", mine);
  home.write(".codex/config.toml", "");
  home.write(".config/Code/User/mcp.json", broken);

  const auto all = gateway.call({"install", "all"});
  EXPECT_EQ(all.exit_code, 1);
  EXPECT_THAT(all.err, HasSubstr("mcp.json is left as it is: line 2"));
  EXPECT_EQ(home.read(".config/Code/User/mcp.json"), broken);
  EXPECT_EQ(home.read(".cursor/mcp.json.sshgate-backup"), mine);
  EXPECT_FALSE(home.exists(".claude.json")) << "it was not found";
  EXPECT_THAT(gateway.call({"install"}).out, testing::ContainsRegex("cursor +registered"));

  gateway.call({"uninstall", "cursor"});
  EXPECT_EQ(home.read(".cursor/mcp.json"), mine);
  EXPECT_TRUE(home.exists(".agents/skills/sshgate-remote-work/SKILL.md")) << "Codex still uses it";
}

TEST_F(Install, TriesTheClientsOwnCommandFirst) {
  programs.write("claude", "#!/bin/sh\necho \"$@\" >> \"$HOME/called\"\nexit 1\n", 0700);
  EXPECT_THAT(gateway.call({"install", "claude-code"}).out, HasSubstr("it failed"));
  EXPECT_THAT(home.read("called"), testing::StartsWith("mcp add -s user sshgate -- /"));
  EXPECT_THAT(home.read(".claude.json"), HasSubstr("\"stdio\""));
}

}  // namespace
}  // namespace sshgate::test
