// Finds the user's ssh-agent when SSH_AUTH_SOCK was not passed on, as MCP clients often leave it.
#pragma once

#include <string>
#include <vector>

namespace sshgate::ssh {

// Patterns, the likeliest first. Those outside `home` are included only if `beyond_home`.
[[nodiscard]] std::vector<std::string> agent_places(const std::string& home, unsigned uid,
                                                    bool beyond_home);

// The first socket that `uid` owns and whose agent holds a key; empty if there is none.
[[nodiscard]] std::string find_agent(const std::vector<std::string>& places, unsigned uid);

}  // namespace sshgate::ssh
