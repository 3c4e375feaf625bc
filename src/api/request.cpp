#include "api/request.hpp"

namespace sshgate::api {

json::object encode(const Request& request) {
  const Origin& origin = request.origin;
  return {{"operation", request.operation},
          {"arguments", request.arguments},
          {"via", origin.via == Via::cli ? "cli" : "mcp"},
          {"session", origin.session},
          {"session_named", origin.session_named},
          {"directory", origin.directory},
          {"user_home", origin.user_home},
          {"agent_socket", origin.agent_socket},
          {"streams", origin.streams},
          {"has_terminal", origin.has_terminal},
          {"has_passphrase", origin.has_passphrase}};
}

Request decode_request(const json::object& encoded) {
  return {.operation = text_at(encoded, "operation"),
          .arguments = object_at(encoded, "arguments"),
          .origin = {.via = text_at(encoded, "via") == "cli" ? Via::cli : Via::mcp,
                     .session = text_at(encoded, "session"),
                     .session_named = flag_at(encoded, "session_named"),
                     .directory = text_at(encoded, "directory"),
                     .user_home = text_at(encoded, "user_home"),
                     .agent_socket = text_at(encoded, "agent_socket"),
                     .streams = flag_at(encoded, "streams"),
                     .has_terminal = flag_at(encoded, "has_terminal"),
                     .has_passphrase = flag_at(encoded, "has_passphrase")}};
}

}  // namespace sshgate::api
