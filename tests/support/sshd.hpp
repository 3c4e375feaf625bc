// A throwaway SSH server on loopback, which lets the current user in with a key of its own.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "support/child.hpp"
#include "support/loopback.hpp"
#include "support/scratch.hpp"

namespace sshgate::test {

struct SshdOptions {
  std::string config;  // sshd_config lines, which win over the defaults. Match blocks go last.
  std::vector<std::string> host_key_types = {"ed25519"};
  std::vector<std::string> launcher;  // Words before the server's own, such as `sudo -n`.
  bool dropbear = false;              // Instead of OpenSSH; `config` does not apply.
};

class Sshd {
 public:
  explicit Sshd(SshdOptions options = {});
  Sshd(const Sshd&) = delete;
  Sshd& operator=(const Sshd&) = delete;
  ~Sshd();

  [[nodiscard]] std::uint16_t port() const { return port_.port; }
  [[nodiscard]] static std::string user();
  [[nodiscard]] std::string identity_file() const { return files_.path("client_key"); }
  [[nodiscard]] std::string host_key(const std::string& type = "") const;  // "TYPE BASE64".
  [[nodiscard]] std::string fingerprint(const std::string& type = "") const;
  // For this server as reached on `port`, which may be a relay's. With its line feed.
  [[nodiscard]] std::string known_hosts_line(std::uint16_t port = 0) const;
  [[nodiscard]] std::string log() const { return files_.read("log"); }

  // The server's own files: sshd_config, authorized_keys, host_TYPE.
  [[nodiscard]] const Scratch& files() const { return files_; }
  // $HOME in its sessions. They still start in the account's real home: use `~/` or full paths.
  [[nodiscard]] const Scratch& home() const { return home_; }

  // Ends the server and its connections, as a reboot would; start() uses the same port and keys.
  void stop();
  void start();

 private:
  [[nodiscard]] std::string host_key_file(const std::string& type) const;
  [[nodiscard]] std::vector<std::string> prepare_openssh() const;
  [[nodiscard]] std::vector<std::string> prepare_dropbear() const;

  SshdOptions options_;
  Scratch files_;
  Scratch home_;
  Listener port_ = reserve_port();
  std::vector<std::string> command_;
  std::unique_ptr<Child> server_;
};

// Writes PATH and PATH.pub.
void generate_key(const std::string& path, const std::string& type = "ed25519",
                  const std::string& passphrase = "");

// The processes below `pid`, parents first.
[[nodiscard]] std::vector<int> descendants_of(int pid);

}  // namespace sshgate::test
