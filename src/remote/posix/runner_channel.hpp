// A channel to a runner, made to look like a channel to the command itself.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "remote/posix/end_marker.hpp"
#include "remote/posix/handshake.hpp"
#include "ssh/channel.hpp"

namespace sshgate::remote::posix {

// It takes no input, and is not `started`, until the command is.
class RunnerChannel final : public ssh::Channel {
 public:
  RunnerChannel(ssh::StandbyChannel runner, const Command& command, std::string precondition);

  // Moves the handshake on, and keeps the command's output for the next receive().
  ssh::ChannelState advance();

  [[nodiscard]] const Handshake& handshake() const { return handshake_; }

  [[nodiscard]] int ready_fd() const override { return channel_->ready_fd(); }
  ssh::ChannelState receive(std::string& out, std::string& err) override;
  [[nodiscard]] std::size_t send(std::string_view bytes) override;
  void send_eof() override;  // Held back until the command's line has gone.
  void send_signal(std::string_view name) override { channel_->send_signal(name); }
  [[nodiscard]] std::string server_banner() const override { return channel_->server_banner(); }

 private:
  void pass_eof_on();

  std::unique_ptr<ssh::Channel> channel_;
  Handshake handshake_;
  std::optional<EndMarker> end_marker_;
  std::string kept_out_;
  std::string kept_err_;
  enum class Eof { open, wanted, sent } eof_ = Eof::open;
};

}  // namespace sshgate::remote::posix
