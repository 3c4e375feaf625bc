// Where each agent client keeps its MCP servers and skills.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"

namespace sshgate::install {

inline constexpr std::string_view kServerName = "sshgate";

// How a client is to start the server.
struct ServerCommand {
  std::string program;
  std::vector<std::string> arguments;
};

struct Client {
  std::string_view name;
  std::string_view title;
  std::string program;  // On PATH, it shows that the client is installed; so does `directory`.
  std::string directory;
  std::string config;  // TOML if it ends so, else JSON.
  std::string_view servers_key = "mcpServers";
  json::object defaults;  // More keys of the entry; the user's own values for them stay.
  std::string skills;     // Empty if it reads none from disk.
  std::string extension;  // Where pi's goes.
  std::vector<std::string> add_command;  // The client's own, if it has one.
  std::vector<std::string> remove_command;
};

// Honours the variables by which clients let their directories be moved.
[[nodiscard]] std::vector<Client> known_clients(const std::string& user_home,
                                                const ServerCommand& server);

}  // namespace sshgate::install
