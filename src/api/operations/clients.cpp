#include "api/operation.hpp"

namespace sshgate::api {
namespace {

Parameter agent_client_parameter() {
  return {.name = "client",
          .help = "The agent client, or all that are found",
          .positional = true,
          .choices = {"claude-code", "claude-desktop", "cursor", "codex", "vscode", "gemini",
                      "windsurf", "cline", "antigravity", "pi", "all"}};
}

Parameter install_dry_run_parameter() {
  return {.name = "dry_run", .type = ValueType::flag, .help = "Only say what would change"};
}

}  // namespace

void declare_clients(std::vector<Operation>& all) {
  const auto add = [&](Operation operation) {
    operation.group = HelpGroup::setup;
    operation.access = Access::agent;
    operation.runs_in_front = true;
    all.push_back(std::move(operation));
  };
  add({.name = "mcp",
       .summary = "Serve the Model Context Protocol on stdin and stdout",
       .details = "An agent client starts this; `sshgate install` tells it how.",
       .examples = {"sshgate mcp"}});
  add({.name = "install",
       .summary = "Register the MCP server and the skills with an agent client",
       .details = "With no client it lists them, and changes nothing. Only sshgate's own entry in "
                  "a client's file changes, after a backup. A file that cannot be parsed is left "
                  "alone.",
       .parameters = {agent_client_parameter(),
                      install_dry_run_parameter(),
                      {.name = "print",
                       .type = ValueType::flag,
                       .help = "Only print the entry, to add by hand"}},
       .examples = {"sshgate install claude-code", "sshgate install all --dry-run"}});
  auto named_client = agent_client_parameter();
  named_client.required = true;
  add({.name = "uninstall",
       .summary = "Remove what `install` added",
       .parameters = {named_client, install_dry_run_parameter()},
       .examples = {"sshgate uninstall cursor"}});
  add({.name = "completions",
       .summary = "Print the completion script for a shell",
       .parameters = {{.name = "shell",
                       .help = "The shell",
                       .positional = true,
                       .required = true,
                       .choices = {"bash", "zsh", "fish"}},
                      {.name = "line", .help = "Instead, complete this line: the scripts call it"}},
       .examples = {"source <(sshgate completions bash)",
                    "sshgate completions fish > ~/.config/fish/completions/sshgate.fish"}});
  add({.name = "manual",
       .summary = "Print the reference for every verb and tool",
       .parameters = {{.name = "format",
                       .help = "Markdown, or a man page",
                       .positional = true,
                       .choices = {"markdown", "man"}}},
       .examples = {"sshgate manual man | man -l -"}});
}

}  // namespace sshgate::api
