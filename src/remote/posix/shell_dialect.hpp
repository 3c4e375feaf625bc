// An interactive POSIX shell that takes its lines only from us.
//
// The shell's own input is not the terminal but an endless pipe that says "take a turn". A turn
// prints a marker with the last status and the directory, then discards what is on the terminal
// until a line that starts with the marker's key. So keys that a program left unread are never
// run; and since the shell has job control, no background program can read a line meant for it.
// Each key is used once, and is in a variable whose use policy never takes for a read.
#pragma once

#include "remote/terminal_dialect.hpp"

namespace sshgate::remote::posix {

class ShellDialect final : public TerminalDialect {
 public:
  ShellDialect();

  // The command to start on a terminal.
  [[nodiscard]] std::string script() const;

  [[nodiscard]] Reading read(std::string_view bytes, Duration quiet) override;
  [[nodiscard]] std::string encode_line(std::string_view line) override;

 private:
  std::string key_;
  std::string directory_;
  std::string unread_;  // What may be the start of a marker.
};

}  // namespace sshgate::remote::posix
