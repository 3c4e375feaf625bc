// Registers this program and its skills with agent clients, and takes them out again.
#pragma once

#include <string>
#include <vector>

#include "api/home.hpp"
#include "front/install/clients.hpp"

namespace sshgate::install {

enum class Rehearsal { no, yes };

class Installer {
 public:
  // What was done, or would be, a line each. None if all was as wanted already.
  using Steps = std::vector<std::string>;

  [[nodiscard]] static Result<Installer> for_user(const std::string& user_home,
                                                  const api::Home& home);

  [[nodiscard]] const std::vector<Client>& clients() const { return clients_; }
  [[nodiscard]] const Client* client_named(std::string_view name) const;

  // An object for each client: name, title, config, found, registered.
  [[nodiscard]] json::array describe() const;
  [[nodiscard]] static bool is_found(const Client& client);
  [[nodiscard]] static bool is_registered(const Client& client);

  // A settings file that holds only the entry.
  [[nodiscard]] std::string entry_text(const Client& client) const;

  [[nodiscard]] Result<Steps> install(const Client& client, Rehearsal rehearsal) const;
  [[nodiscard]] Result<Steps> uninstall(const Client& client, Rehearsal rehearsal) const;

 private:
  // By path: the skills, and pi's extension.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> files_for(
      const Client& client) const;

  ServerCommand server_;
  std::vector<Client> clients_;
};

}  // namespace sshgate::install
