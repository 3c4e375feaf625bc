// The dialogue with a host's runners, up to the command's first byte. It does no I/O.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/stream.hpp"
#include "remote/command.hpp"
#include "remote/posix/script.hpp"

namespace sshgate::remote::posix {

// Why a command did not start.
enum class Obstacle {
  no_runner,  // The login shell never became one, or it died.
  needs_terminal,
  no_password,
  wrong_password,
  elevation_refused,
  login_shell,
  directory,
  environment,
};

// feed() it all that arrives and send what is in outbox(), until it has started or met an
// obstacle. Nothing depends on how the bytes were split.
class Handshake {
 public:
  // `token` is the one that bootstrap() was given.
  Handshake(std::string token, Command command, std::string precondition = {});

  // Leaves in `bytes` only what the command itself wrote.
  void feed(Stream stream, std::string& bytes);

  // The caller erases what it has sent.
  [[nodiscard]] std::string& outbox() { return outbox_; }

  // The command's line has left the outbox, so the command may be running.
  [[nodiscard]] bool command_sent() const { return stage_ == Stage::command && outbox_.empty(); }
  [[nodiscard]] bool started() const { return started_; }
  [[nodiscard]] bool was_ready() const { return stage_ != Stage::bootstrap; }
  [[nodiscard]] bool password_sent() const { return password_sent_; }
  [[nodiscard]] std::optional<Obstacle> obstacle() const { return obstacle_; }
  [[nodiscard]] const std::vector<long>& process_groups() const { return process_groups_; }

  // What it means if the host ends the dialogue, or falls silent, at this point.
  [[nodiscard]] Obstacle obstacle_if_ended() const;

  // The last of what the host wrote, markers apart, since our last line. It may name the user.
  [[nodiscard]] std::string said() const;

 private:
  enum class Stage { bootstrap, elevation, login, command };  // Named for what was sent last.
  struct Side {
    std::string unread;
    bool ready = false;
    bool passing = false;  // All that follows is the command's.
  };

  bool take_marker(Stream stream);
  void on_marker(Stream stream, std::string_view kind, std::string_view detail);
  void add_group(std::string_view number);
  void on_ready(std::string_view detail);
  void on_password_prompt();
  void send_next_line();
  [[nodiscard]] std::optional<Obstacle> elevation_complaint() const;
  [[nodiscard]] Side& side(Stream stream) { return sides_.at(static_cast<std::size_t>(stream)); }

  Runner runner_;
  Command command_;
  std::string precondition_;
  Stage stage_ = Stage::bootstrap;
  std::array<Side, 2> sides_;
  std::string said_;
  std::string outbox_;
  std::vector<long> process_groups_;
  std::optional<Obstacle> obstacle_;
  bool password_sent_ = false;
  bool started_ = false;
};

}  // namespace sshgate::remote::posix
