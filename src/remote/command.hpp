// Runs one command on a host.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/result.hpp"
#include "base/stop.hpp"
#include "base/stream.hpp"
#include "base/time.hpp"
#include "permit/permit.hpp"
#include "ssh/pool.hpp"

namespace sshgate::remote {

// A host that a permit lets us reach, for the length of one call.
struct Access {
  ssh::Pool& pool;
  const Permit& permit;
  const ssh::Route& route;
  const Stop& stop;
  bool plain_exec = false;  // `shell: none`.
};

struct Elevation {
  enum class Method { sudo, su };
  Method method = Method::sudo;
  std::string user;
  std::optional<std::string> password;
};

struct Command {
  std::string text;
  std::string directory;
  std::vector<std::pair<std::string, std::string>> environment;  // Never in any argv.
  std::optional<Elevation> elevation;
  bool pty = false;
  int input_fd = -1;  // Read to its end and passed on. Without one, stdin is closed.
  std::optional<Duration> timeout;
  ssh::Lane lane = ssh::Lane::commands;
  std::optional<Duration> idle_ttl;
};

struct Outcome {
  enum class End { exited, signalled, timed_out, cancelled, lost };
  End end = End::lost;
  int exit_code = 0;
  std::string signal;
  bool stop_confirmed = false;  // After timed_out or cancelled: the process group is gone.
  bool pipes_held = false;      // It exited, but something that it started still has its output.
};

// An error means that the command did not start. `sink` may block, but not past `stop` or the
// timeout.
[[nodiscard]] Result<Outcome> run(const Access& access, const Command& command,
                                  const OutputSink& sink);

// Starts the command and hands its channel over, positioned at the command's own first byte: for
// callers that hold a dialogue with it, such as a transfer or a shell.
struct Started {
  std::unique_ptr<ssh::Channel> channel;
  long process_group = 0;  // Zero under plain_exec.
};
[[nodiscard]] Result<Started> start(const Access& access, const Command& command);

}  // namespace sshgate::remote
