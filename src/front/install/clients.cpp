#include "front/install/clients.hpp"

#include "base/os/file.hpp"
#include "base/os/process.hpp"

namespace sshgate::install {
namespace {

std::string directory_from(const std::string& variable, const std::string& otherwise) {
  const auto value = os::environment_variable(variable).value_or("");
  return value.starts_with('/') ? value : otherwise;
}

// For clients that changed their place: the old file counts for as long as it is the only one.
std::string newer_unless_only(const std::string& newer, const std::string& older) {
  return !os::stamp_of(os::parent_of(newer)).exists && os::stamp_of(os::parent_of(older)).exists
             ? older
             : newer;
}

std::string application_settings(const std::string& home) {
#ifdef __APPLE__
  return home + "/Library/Application Support";
#else
  return directory_from("XDG_CONFIG_HOME", home + "/.config");
#endif
}

std::vector<Client> terminal_clients(const std::string& home, const ServerCommand& server) {
  const std::string name{kServerName};
  const auto then_server = [&](std::vector<std::string> words) {
    words.push_back(server.program);
    words.insert(words.end(), server.arguments.begin(), server.arguments.end());
    return words;
  };
  const auto claude = directory_from("CLAUDE_CONFIG_DIR", home + "/.claude");
  const auto codex = directory_from("CODEX_HOME", home + "/.codex");
  const auto pi = directory_from("PI_CODING_AGENT_DIR", home + "/.pi/agent");
  const auto skills = home + "/.agents/skills";
  return {
      {.name = "claude-code",
       .title = "Claude Code",
       .program = "claude",
       .directory = claude,
       .config = directory_from("CLAUDE_CONFIG_DIR", home) + "/.claude.json",
       .defaults = {{"type", "stdio"}},
       .skills = claude + "/skills",
       .add_command = then_server({"claude", "mcp", "add", "-s", "user", name, "--"}),
       .remove_command = {"claude", "mcp", "remove", "-s", "user", name}},
      {.name = "codex",
       .title = "Codex",
       .program = "codex",
       .directory = codex,
       .config = codex + "/config.toml",
       .servers_key = "mcp_servers",
       .defaults = {{"env_vars", json::array(1, "SSH_AUTH_SOCK")}},
       .skills = skills,
       .add_command = then_server({"codex", "mcp", "add", name, "--"}),
       .remove_command = {"codex", "mcp", "remove", name}},
      {.name = "gemini",
       .title = "Gemini CLI",
       .program = "gemini",
       .directory = home + "/.gemini/tmp",  // Antigravity shares the directory above.
       .config = home + "/.gemini/settings.json",
       .defaults = {{"env", json::object{{"SSH_AUTH_SOCK", "$SSH_AUTH_SOCK"}}}},
       .skills = skills,
       .add_command = then_server({"gemini", "mcp", "add", "-s", "user", name}),
       .remove_command = {"gemini", "mcp", "remove", "-s", "user", name}},
      {.name = "pi",
       .title = "pi",
       .directory = pi,  // A program named `pi` is as often something else.
       .config = pi + "/mcp.json",
       .defaults = {{"exposure", "direct"}},
       .skills = skills,
       .extension = pi + "/extensions/sshgate.ts",
       .add_command = then_server({"pi", "mcp", "add", name, "--"}),
       .remove_command = {"pi", "mcp", "remove", name}},
  };
}

std::vector<Client> desktop_clients(const std::string& home, const ServerCommand& server) {
  const auto apps = application_settings(home);
  const auto skills = home + "/.agents/skills";
  const auto windsurf = newer_unless_only(home + "/.config/devin/mcp_config.json",
                                          home + "/.codeium/windsurf/mcp_config.json");
  const auto cline = newer_unless_only(
      home + "/.cline/data/settings/cline_mcp_settings.json",
      apps + "/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json");
  const auto antigravity = newer_unless_only(home + "/.gemini/config/mcp_config.json",
                                             home + "/.gemini/antigravity/mcp_config.json");
  const json::object for_vscode{
      {"name", kServerName}, {"command", server.program}, {"args", to_array(server.arguments)}};
  return {
      {.name = "claude-desktop",
       .title = "Claude Desktop",
       .directory = apps + "/Claude",
       .config = apps + "/Claude/claude_desktop_config.json"},
      {.name = "cursor",
       .title = "Cursor",
       .program = "cursor",
       .directory = home + "/.cursor",
       .config = home + "/.cursor/mcp.json",
       .skills = skills},
      {.name = "vscode",
       .title = "VS Code",
       .program = "code",
       .directory = apps + "/Code/User",
       .config = apps + "/Code/User/mcp.json",
       .servers_key = "servers",
       .defaults = {{"type", "stdio"}},
       .skills = skills,
       .add_command = {"code", "--add-mcp", to_json(for_vscode)}},
      {.name = "windsurf",
       .title = "Windsurf",
       .program = "windsurf",
       .directory = os::parent_of(windsurf),
       .config = windsurf,
       .skills = skills},
      {.name = "cline",
       .title = "Cline",
       .program = "cline",
       .directory = os::parent_of(cline),
       .config = cline,
       .skills = skills},
      {.name = "antigravity",
       .title = "Antigravity",
       .program = "antigravity",
       .directory = os::parent_of(antigravity),
       .config = antigravity,
       .skills = home + "/.gemini/config/skills"},
  };
}

}  // namespace

std::vector<Client> known_clients(const std::string& user_home, const ServerCommand& server) {
  auto clients = terminal_clients(user_home, server);
  for (auto& client : desktop_clients(user_home, server)) clients.push_back(std::move(client));
  return clients;
}

}  // namespace sshgate::install
