// Makes a channel with a terminal at its far end carry input as a pipe would.
#pragma once

#include <memory>
#include <string>

#include "ssh/channel.hpp"

namespace sshgate::remote {

// A terminal in canonical mode obeys control characters, cuts long lines, holds back unfinished
// ones and ignores the channel's end of input. This types around all four.
class TerminalChannel final : public ssh::Channel {
 public:
  explicit TerminalChannel(std::unique_ptr<ssh::Channel> channel) : channel_(std::move(channel)) {}

  [[nodiscard]] int ready_fd() const override { return channel_->ready_fd(); }
  ssh::ChannelState receive(std::string& out, std::string& err) override;
  [[nodiscard]] std::size_t send(std::string_view bytes) override;
  void send_eof() override;
  void send_signal(std::string_view name) override { channel_->send_signal(name); }
  [[nodiscard]] std::string server_banner() const override { return channel_->server_banner(); }

 private:
  void type(std::string_view bytes);
  bool flush();

  std::unique_ptr<ssh::Channel> channel_;
  std::string unsent_;
};

}  // namespace sshgate::remote
