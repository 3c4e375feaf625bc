// What a front sends to start a call.
#pragma once

#include <string>

#include "base/json.hpp"

namespace sshgate::api {

enum class Via { cli, mcp };

// What the front says of its caller. The OS user is not here: the socket tells the daemon that.
struct Origin {
  Via via = Via::cli;
  std::string session;
  bool session_named = false;   // By --session or $SSHGATE_SESSION, not derived from the process.
  std::string directory;        // The working directory, which is the workspace.
  std::string user_home;        // $HOME, for "~" and ~/.ssh.
  std::string agent_socket;     // $SSH_AUTH_SOCK.
  bool streams = false;         // A plain call, which takes output as it comes and whole.
  bool has_terminal = false;    // A person can be asked things.
  bool has_passphrase = false;  // --passphrase-file was given.
};

struct Request {
  std::string operation;
  json::object arguments;
  Origin origin;
};

[[nodiscard]] json::object encode(const Request& request);
[[nodiscard]] Request decode_request(const json::object& encoded);

}  // namespace sshgate::api
