// Passes a command's standard input on, as fast as its channel takes it.
#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"
#include "remote/command.hpp"

namespace sshgate::remote {

class InputFeeder {
 public:
  // The command's input must outlive it.
  explicit InputFeeder(const Command& command) : unsent_(command.input), fd_(command.input_fd) {}

  // Sends what it can without blocking, and at last the end of input. After an error that end is
  // never sent, since the command would take what it has for the whole.
  [[nodiscard]] Result<> feed(ssh::Channel& channel);

  // What to wait for besides the channel; negative if nothing.
  [[nodiscard]] int awaited_fd() const { return unsent_.empty() ? fd_ : -1; }

 private:
  std::string buffer_;
  std::string_view unsent_;  // Of the command's text, and later of the buffer.
  int fd_;
  bool closed_ = false;
};

}  // namespace sshgate::remote
