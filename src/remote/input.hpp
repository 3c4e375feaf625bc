// Passes a command's standard input on, as fast as its channel takes it.
#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"
#include "remote/command.hpp"

namespace sshgate::remote {

// Types bytes so that a terminal in canonical mode hands its reader exactly those: it would
// otherwise obey control characters and cut long lines.
class TerminalTypist {
 public:
  [[nodiscard]] std::string type(std::string_view bytes);
  [[nodiscard]] std::string end_of_input() const;

 private:
  std::size_t column_ = 0;
};

class InputFeeder {
 public:
  // The command's input must outlive it.
  InputFeeder(const Command& command, bool on_terminal)
      : text_(command.input), fd_(command.input_fd), on_terminal_(on_terminal) {}

  // Sends what it can without blocking, and at last the end of input. After an error that end is
  // never sent, since the command would take what it has for the whole.
  [[nodiscard]] Result<> feed(ssh::Channel& channel);

  // What to wait for besides the channel; negative if nothing.
  [[nodiscard]] int awaited_fd() const { return unsent_.empty() ? fd_ : -1; }

 private:
  [[nodiscard]] Result<bool> refill();

  std::string_view text_;
  int fd_;
  bool on_terminal_;
  TerminalTypist typist_;
  std::string buffer_;
  std::string typed_;
  std::string_view unsent_;  // Into one of the three above.
  bool exhausted_ = false;
  bool closed_ = false;
};

}  // namespace sshgate::remote
