#include "gate/local_paths.hpp"

#include <algorithm>
#include <array>

#include "base/os/links.hpp"
#include "base/text.hpp"

namespace sshgate::gate {
namespace {

constexpr std::array kObeyedNames = {".git",
                                     ".githooks",
                                     ".husky",
                                     ".hg",
                                     ".envrc",
                                     ".claude",
                                     ".cursor",
                                     ".vscode",
                                     ".codex",
                                     ".gemini",
                                     ".agents",
                                     ".pi",
                                     ".devin",
                                     ".windsurf",
                                     ".cline",
                                     ".idea",
                                     ".github",
                                     ".mcp.json",
                                     ".npmrc",
                                     "claude.md",
                                     "agents.md",
                                     "gemini.md",
                                     ".cursorrules",
                                     ".clinerules",
                                     ".windsurfrules",
                                     ".devcontainer",
                                     ".pre-commit-config.yaml",
                                     "claude.local.md",
                                     ".gitlab-ci.yml"};

// A workspace that holds the user's home, as `/` does for a desktop client, is no project: its
// dotfiles and everything outside the home still belong to the operator.
bool is_in_workspace(const LocalPlaces& places, const UseLocalPath& use) {
  if (places.workspace == "/" || !os::is_within(use.path, places.workspace)) return false;
  if (!os::is_within(places.user_home, places.workspace)) return true;
  if (!os::is_within(use.path, places.user_home) || use.path == places.user_home) return false;
  const auto below = std::string_view{use.path}.substr(places.user_home.size());
  return !below.starts_with("/.") && !os::is_within(below, "/bin") &&
         !os::is_within(below, "/Library");
}

}  // namespace

bool is_obeyed_locally(std::string_view path) {
  return std::ranges::any_of(split(path, '/'), [](std::string_view name) {
    return std::ranges::find(kObeyedNames, to_lower(name)) != kObeyedNames.end();
  });
}

bool is_private_key_name(std::string_view path) {
  const auto name = path.substr(path.rfind('/') + 1);
  return !name.ends_with(".pub") &&
         std::ranges::any_of(std::array{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"},
                             [name](const char* start) { return name.starts_with(start); });
}

bool is_forbidden(const LocalPlaces& places, std::string_view path, bool recursive) {
  return is_private_key_name(path) ||
         std::ranges::any_of(places.forbidden, [&](const std::string& place) {
           return os::is_within(path, place) || (recursive && os::is_within(place, path));
         });
}

policy::Part judge_local_path(const LocalPlaces& places, const UseLocalPath& use) {
  using policy::Verdict;
  const bool writes = use.writes();
  policy::Part part{.text = use.path, .effect = writes ? "writes the local " + use.path : ""};
  const auto decide = [&](Verdict verdict, const char* rule, const char* reason) {
    part.verdict = verdict;
    part.rule = rule;
    part.reason = reason;
    return part;
  };
  if (is_forbidden(places, use.path, use.recursive) || os::is_within(use.path, "/proc")) {
    return decide(Verdict::deny, "local:protected", "it reaches sshgate's own files or SSH keys");
  }
  if (use.use == UseLocalPath::Use::redirect) {
    return decide(Verdict::allow, "local:input", "it is the caller's own input");
  }
  if (!is_in_workspace(places, use)) {
    return decide(Verdict::ask, "local:outside-workspace", "it lies outside the working directory");
  }
  if (writes && is_obeyed_locally(std::string_view{use.path}.substr(places.workspace.size()))) {
    return decide(Verdict::ask, "local:executed", "programs on this machine run or obey that file");
  }
  if (use.use == UseLocalPath::Use::discard) {
    return decide(Verdict::ask, "local:no-undo", "what it overwrites is too large to back up");
  }
  return decide(Verdict::allow, "local:workspace", "it lies in the working directory");
}

}  // namespace sshgate::gate
