#include "ssh/login/agent_search.hpp"

#include <sys/stat.h>

#include <fmt/core.h>

#include "base/os/glob.hpp"
#include "ssh/login/agent.hpp"

namespace sshgate::ssh {
namespace {

bool is_socket_of(const std::string& path, unsigned uid) {
  struct stat link{};
  struct stat socket{};
  return ::lstat(path.c_str(), &link) == 0 && ::stat(path.c_str(), &socket) == 0 &&
         S_ISSOCK(socket.st_mode) && link.st_uid == uid && socket.st_uid == uid;
}

bool agent_holds_a_key(const std::string& path) {
  const Hop nowhere{.credentials = {.agent_socket = path}, .connect_timeout = Duration{1000}};
  const Stop never;
  return !Agent{{nowhere, never}}.keys().empty();
}

}  // namespace

std::vector<std::string> agent_places(const std::string& home, unsigned uid, bool beyond_home) {
  std::vector<std::string> places;
  for (const auto* name : {".ssh/agent.sock", ".ssh/ssh_auth_sock", ".ssh/agent/s.*",
                           ".1password/agent.sock", ".bitwarden-ssh-agent.sock"}) {
    places.push_back(home + '/' + name);
  }
  if (!beyond_home) return places;
  for (const auto* name :
       {"ssh-agent.socket", "openssh_agent", "gcr/ssh", "keyring/ssh", "gnupg/S.gpg-agent.ssh"}) {
    places.push_back(fmt::format("/run/user/{}/{}", uid, name));
  }
  places.emplace_back("/tmp/ssh-*/agent.*");
  return places;
}

std::string find_agent(const std::vector<std::string>& places, unsigned uid) {
  for (const auto& place : places) {
    for (const auto& path : os::paths_matching(place)) {
      if (is_socket_of(path, uid) && agent_holds_a_key(path)) return path;
    }
  }
  return {};
}

}  // namespace sshgate::ssh
