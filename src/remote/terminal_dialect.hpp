// How to talk to whatever serves an open shell. An implementation does no I/O.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"

namespace sshgate::remote {

// Where a shell stands when it is ready for a line.
struct Turn {
  std::optional<int> exit_code;  // Of the last line. A device has none.
  std::string directory;
  std::string prompt;     // A device's.
  bool declined = false;  // The line was not run, as the directory was no longer the one expected.
};

class TerminalDialect {
 public:
  struct Reading {
    std::string output;  // What programs wrote.
    std::string reply;   // To be sent at once, such as the key that turns a page.
    std::optional<Turn> turn;
  };

  TerminalDialect() = default;
  TerminalDialect(const TerminalDialect&) = delete;
  TerminalDialect& operator=(const TerminalDialect&) = delete;
  virtual ~TerminalDialect() = default;

  // Also called with no bytes, as time passes. `quiet` is how long ago the last ones came.
  [[nodiscard]] virtual Reading read(std::string_view bytes, Duration quiet) = 0;

  // What to send so that the shell runs the line. Call it only after a turn.
  [[nodiscard]] virtual std::string encode_line(std::string_view line) = 0;

  // For before keys are sent to a running program.
  virtual void expect_keys(std::string_view /*text*/) {}
};

}  // namespace sshgate::remote
