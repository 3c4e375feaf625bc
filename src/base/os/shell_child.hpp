// A line of /bin/sh run on this machine, in a session of its own.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/os/fd.hpp"
#include "base/result.hpp"
#include "base/time.hpp"

namespace sshgate::os {

// Destroying it ends its process group, unless it has been seen to exit.
class ShellChild {
 public:
  // `variables` ("NAME=value") take the place of this process's own.
  [[nodiscard]] static Result<std::unique_ptr<ShellChild>> start(
      std::string line, std::vector<std::string> variables = {});

  ShellChild() = default;
  ShellChild(const ShellChild&) = delete;
  ShellChild& operator=(const ShellChild&) = delete;
  ~ShellChild();

  // Non-blocking; joined to its standard input and output.
  [[nodiscard]] Fd take_socket() { return std::move(socket_); }

  // The start of what it has written to standard error since the last call.
  [[nodiscard]] std::string complaints() const;

  // Whether it exited with status 0; nothing if it still runs at the deadline.
  std::optional<bool> wait(Deadline deadline);

 private:
  int pid_ = 0;
  Fd socket_;
  Fd errors_;
};

}  // namespace sshgate::os
