// A connection to the control socket of OpenSSH's client (its PROTOCOL.mux).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/fd.hpp"
#include "base/result.hpp"

namespace sshgate::ssh {

// Carries packets, each behind its length. No call blocks.
class ControlSocket {
 public:
  // With its greeting queued.
  [[nodiscard]] static Result<ControlSocket> connect(const std::string& path);

  [[nodiscard]] int fd() const { return socket_.get(); }
  [[nodiscard]] bool alive() const { return alive_; }
  void give_up() { alive_ = false; }

  [[nodiscard]] std::string& outgoing() { return outgoing_; }
  [[nodiscard]] bool backlogged() const { return !outgoing_.empty(); }
  void flush();

  void read();  // Once. Ends the life of the views that next() gave.
  [[nodiscard]] std::optional<std::string_view> next();  // But for the greeting.
  [[nodiscard]] std::uint64_t bytes_heard() const { return bytes_heard_; }

 private:
  explicit ControlSocket(os::Fd socket) : socket_(std::move(socket)) {}

  os::Fd socket_;
  std::string outgoing_;
  std::string incoming_;
  std::size_t parsed_ = 0;
  std::size_t filled_ = 0;
  std::uint64_t bytes_heard_ = 0;
  bool greeted_ = false;
  bool alive_ = true;
};

}  // namespace sshgate::ssh
