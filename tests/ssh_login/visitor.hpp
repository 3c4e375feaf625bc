// Logs in to a test server, with no pool and no gate.
#pragma once

#include <string>
#include <vector>

#include <fmt/core.h>

#include "base/os/file.hpp"
#include "ssh/establish.hpp"
#include "ssh/keys/key_file.hpp"
#include "support/results.hpp"
#include "support/sshd.hpp"

namespace sshgate::test {

struct Visitor {
  explicit Visitor(const Sshd& server)
      : hop{.name = "web-1",
            .address = "127.0.0.1",
            .port = server.port(),
            .user = Sshd::user(),
            .credentials = {.identity_files = {server.identity_file()}},
            .known_hosts_files = {files.write("known_hosts", server.known_hosts_line())},
            .connect_timeout = kPatience} {}

  [[nodiscard]] Result<ssh::Session> log_in() const {
    const Stop never;
    auto link = TRY(ssh::dial(hop, never));
    return ssh::log_in(hop, std::move(link), never);
  }

  // The method that got in, or else the error's cause.
  [[nodiscard]] std::string outcome() const {
    const auto session = log_in();
    return session ? session->login_method : session.error().cause;
  }

  std::string new_key(const std::string& name, const std::string& type = "ed25519",
                      const std::string& passphrase = "") const {
    generate_key(files.path(name), type, passphrase);
    return files.path(name);
  }

  Scratch files;
  ssh::Hop hop;
};

inline ssh::PublicKey public_key_at(const std::string& key_path) {
  return ssh::read_public_key(key_path + ".pub").value();
}

// Writes KEY-cert.pub.
inline void certify(const std::string& key, const std::string& authority,
                    std::vector<std::string> options) {
  options.insert(options.begin(), {"ssh-keygen", "-q", "-s", authority, "-I", "test"});
  options.push_back(key + ".pub");
  output_of(options);
}

inline std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1))
    ++count;
  return count;
}

}  // namespace sshgate::test
