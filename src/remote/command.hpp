// Runs one command on a host.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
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
  // Set while the host's OS is not known. If its banner says Windows, this is called, and nothing
  // that was judged for a POSIX host is sent.
  std::function<void()> on_windows_banner;
};

struct Elevation {
  enum class Method { sudo, su };
  Method method = Method::sudo;
  std::string user;
  std::optional<std::string> password;
  // The line runs as the login user and calls sudo itself. sudo gets the password beforehand and
  // remembers it for this shell alone, so the line never has it.
  bool within_line = false;
  bool demands_terminal = false;       // Found out on the way; the caller asked for none.
  std::function<void()> on_rejection;  // Called if the host rejects the password.
  bool password_withheld = false;      // There is one, but it was rejected a short while ago.
};

struct Command {
  std::string text;
  std::string directory;
  std::vector<std::pair<std::string, std::string>> environment;  // Never in any argv.
  std::optional<Elevation> elevation;
  bool pty = false;
  bool exact_stdout = false;  // If sudo or su demands a terminal, stderr is dropped, not mixed in.
  bool login_shell = false;   // Reads the profile first.
  bool powershell = false;    // What `text` is written in. A host refuses the other kind.
  bool on_desktop = false;    // Windows: in the logged-in user's session, and not waited for.
  bool is_dialogue = false;   // Set by start(): no output may be held back, even for a moment.
  // Standard input is this text, then the descriptor up to its end. With neither, it is closed.
  std::string_view input;
  int input_fd = -1;
  std::optional<Duration> timeout;  // Counted from the call, so connecting is part of it.
  ssh::Lane lane = ssh::Lane::commands;
  std::optional<Duration> idle_ttl;
  std::function<void(const std::vector<long>& process_groups)> on_started;  // For run().
};

struct Outcome {
  enum class End { exited, signalled, timed_out, cancelled, lost };
  End end = End::lost;
  int exit_code = 0;
  std::string signal;
  bool stop_confirmed = false;  // After timed_out or cancelled: the process group is gone.
  bool pipes_held = false;      // It exited, but something that it started still has its output.
  bool on_terminal = false;     // Asked for, or demanded by sudo or su: stderr came with stdout.
  std::optional<Error> input_failure;  // Why it was cancelled, if its input could not be read.

  [[nodiscard]] bool succeeded() const { return end == End::exited && exit_code == 0; }
};

// Fails with `invalid` for a command that cannot be sent. run() and start() check this themselves.
[[nodiscard]] Result<> check(const Command& command, bool plain_exec);

// An error means that the command did not start. `sink` may block, but not past `stop` or the
// timeout.
[[nodiscard]] Result<Outcome> run(const Access& access, const Command& command,
                                  const OutputSink& sink);

// For sshgate's own commands, whose output is short: it keeps the first MiB of each stream.
struct Collected {
  Outcome outcome;
  std::string out;
  std::string err;
};
[[nodiscard]] Result<Collected> collect(const Access& access, const Command& command);

// Starts the command and hands its channel over, positioned at the command's own first byte: for
// callers that hold a dialogue with it, such as a transfer or a shell. Output may be waiting
// already, so receive() before the first poll. The command's input is not used, and its timeout
// bounds the start alone. With `pty`, what is sent is keystrokes; without, it arrives unchanged.
struct Started {
  std::unique_ptr<ssh::Channel> channel;
  std::vector<long> process_groups;  // None under plain_exec.
  bool on_terminal = false;          // Without echo, and without CR before LF.
};
[[nodiscard]] Result<Started> start(const Access& access, const Command& command);

// Sends TERM, then KILL, to the groups and to whatever else is in their sessions, elevated as the
// command was. True once they are gone. Takes seconds at most, and disregards `access.stop`.
[[nodiscard]] bool stop_processes(const Access& access, const std::optional<Elevation>& elevation,
                                  const std::vector<long>& process_groups);

}  // namespace sshgate::remote
