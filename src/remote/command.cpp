#include "remote/command.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/os/fd.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "remote/input.hpp"
#include "remote/posix/launch.hpp"
#include "remote/posix/script.hpp"
#include "remote/terminal_channel.hpp"
#include "remote/windows/launch.hpp"

namespace sshgate::remote {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLongestStop = 20s;
constexpr std::size_t kMostCollected = std::size_t{1} << 20U;

// The exit status can overtake the last output, and a background process can hold the pipes for
// ever. So after the status we read on while output comes at a pace that only a backlog explains.
class Drain {
 public:
  static constexpr Clock::duration kPatience = 1s;

  [[nodiscard]] bool over() const { return patience_ <= 0ms || received_ > kLargestBacklog; }

  void count(std::size_t bytes) {
    received_ += bytes;
    patience_ = std::min<Clock::duration>(kPatience, patience_ + bytes * kCreditPerByte);
  }

  void wait(int channel_fd, int stop_fd, Deadline deadline) {
    const auto began = Clock::now();
    os::wait_readable({channel_fd, stop_fd}, std::min(deadline, began + patience_));
    patience_ -= Clock::now() - began;
  }

 private:
  static constexpr std::chrono::duration<std::size_t, std::micro> kCreditPerByte{100};
  static constexpr std::size_t kLargestBacklog = std::size_t{32} << 20U;  // Above any window.

  Clock::duration patience_ = kPatience;
  std::size_t received_ = 0;
};

void carry_input_as_data(Started& started) {
  started.channel = std::make_unique<TerminalChannel>(std::move(started.channel));
}

// Sees one started command through to its end.
class Execution {
 public:
  Execution(const Access& access, const Command& command, Started started, const OutputSink& sink)
      : access_(access), command_(command), started_(std::move(started)), sink_(sink) {
    if (started_.on_terminal) carry_input_as_data(started_);
  }

  Result<Outcome> follow(Deadline deadline) {
    InputFeeder input{command_};
    for (;;) {
      receive();
      if (has_status() || state_.closed || state_.failure) return finish(deadline);
      if (access_.stop.requested()) return halt(Outcome::End::cancelled);
      if (Clock::now() >= deadline) return halt(Outcome::End::timed_out);
      if (auto fed = input.feed(*started_.channel); !fed) {
        auto outcome = halt(Outcome::End::cancelled);
        outcome.input_failure = std::move(fed).error();
        return outcome;
      }
      os::wait_readable({started_.channel->ready_fd(), access_.stop.fd(), input.awaited_fd()},
                        deadline);
    }
  }

 private:
  [[nodiscard]] bool has_status() const {
    return state_.exit_status || !state_.exit_signal.empty();
  }
  [[nodiscard]] bool drained() const { return state_.eof || state_.closed || state_.failure; }

  std::size_t receive() {
    state_ = started_.channel->receive(out_, err_);
    if (!out_.empty()) sink_(Stream::out, out_);
    if (!err_.empty()) sink_(Stream::err, err_);
    return out_.size() + err_.size();
  }

  Result<Outcome> finish(Deadline deadline) {
    // The server refused the request.
    if (!state_.started && state_.failure && state_.failure->code == ErrorCode::failed) {
      return fail(*state_.failure);
    }
    Outcome outcome{.on_terminal = started_.on_terminal};
    // It ended in time, so its last output gets a moment more.
    if (deadline != kNoDeadline) deadline = std::max(deadline, Clock::now() + 2 * Drain::kPatience);
    for (Drain drain; !drained() && !drain.over(); drain.count(receive())) {
      if (access_.stop.requested()) return halt(Outcome::End::cancelled);
      if (Clock::now() >= deadline) return halt(Outcome::End::timed_out);
      drain.wait(started_.channel->ready_fd(), access_.stop.fd(), deadline);
    }
    // With the link gone before the end of the output, what arrived may not be all of it.
    if (!has_status() || (state_.failure && !state_.eof)) return outcome;
    outcome.end = state_.exit_signal.empty() ? Outcome::End::exited : Outcome::End::signalled;
    outcome.exit_code = state_.exit_status.value_or(0);
    outcome.signal = state_.exit_signal;
    outcome.pipes_held = !drained();
    return outcome;
  }

  Outcome halt(Outcome::End end) {
    const bool confirmed = stop_processes(access_, command_.elevation, started_.process_groups);
    if (!confirmed) {
      started_.channel->send_signal("TERM");
      read_last_words(2s);
      if (!state_.closed) started_.channel->send_signal("KILL");
    }
    read_last_words(500ms);
    return {.end = end, .stop_confirmed = confirmed, .on_terminal = started_.on_terminal};
  }

  void read_last_words(Duration limit) {
    const auto deadline = Clock::now() + limit;
    for (receive(); !state_.closed && !(has_status() && drained()) && Clock::now() < deadline;
         receive()) {
      os::wait_readable({started_.channel->ready_fd()}, deadline);
    }
  }

  const Access& access_;
  const Command& command_;
  Started started_;
  const OutputSink& sink_;
  ssh::ChannelState state_;
  std::string out_;
  std::string err_;
};

Result<Started> start_plainly(const Access& access, const Command& command, Deadline deadline) {
  auto channel = TRY(access.pool.open(access.permit, access.route,
                                      {.text = command.text,
                                       .pty = command.pty,
                                       .lane = command.lane,
                                       .idle_ttl = command.idle_ttl},
                                      access.stop, deadline));
  return Started{.channel = std::move(channel), .on_terminal = command.pty};
}

Result<Started> begin(const Access& access, const Command& command, posix::Input input,
                      Deadline deadline) {
  TRY(check(command, access.plain_exec));
  if (access.plain_exec) return start_plainly(access, command, deadline);
  if (command.powershell != access.route.windows) {
    return fail(ErrorCode::invalid,
                fmt::format("this needs {}, which {} does not have",
                            command.powershell ? "PowerShell" : "a POSIX shell", access.route.host),
                "use `sshgate run` with a command of the host's own");
  }
  return command.powershell ? windows::launch(access, command, deadline)
                            : posix::launch(access, command, input, deadline);
}

Deadline deadline_of(const Command& command) {
  return command.timeout ? Clock::now() + *command.timeout : kNoDeadline;
}

Result<Outcome> execute(const Access& access, const Command& command, const OutputSink& sink) {
  const auto deadline = deadline_of(command);
  const bool has_input = !command.input.empty() || command.input_fd >= 0;
  auto started =
      TRY(begin(access, command, has_input ? posix::Input::follows : posix::Input::none, deadline));
  if (command.on_started) command.on_started(started.process_groups);
  return Execution{access, command, std::move(started), sink}.follow(deadline);
}

bool is_variable_name(std::string_view name) {
  constexpr std::string_view kAllowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
  return !name.empty() && name.find_first_not_of(kAllowed) == std::string_view::npos &&
         (name.front() < '0' || name.front() > '9');
}

}  // namespace

Result<> check(const Command& command, bool plain_exec) {
  bool has_nul = command.text.find('\0') != std::string::npos ||
                 command.directory.find('\0') != std::string::npos;
  for (const auto& [name, value] : command.environment) {
    has_nul = has_nul || value.find('\0') != std::string::npos;
    if (!is_variable_name(name)) {
      return fail(ErrorCode::invalid,
                  fmt::format("{} cannot be the name of a variable", quote(name)),
                  "use letters, digits and underscores, and no digit first");
    }
  }
  if (has_nul) {
    return fail(ErrorCode::invalid, "a command, directory or variable cannot hold a NUL byte",
                "save scripts as UTF-8, and pass binary data on standard input");
  }
  if (command.elevation && contains(command.elevation->password.value_or(""), "\n")) {
    return fail(ErrorCode::invalid, "the stored password has a line break, so cannot be typed",
                "ask the operator to store it again with `sshgate secret set`");
  }
  if (command.powershell && !plain_exec) return windows::check(command);
  if (command.on_desktop) {
    return fail(ErrorCode::invalid, "--desktop is for Windows hosts that run PowerShell",
                "leave it out; `sshgate hosts` shows each host's OS");
  }
  if (plain_exec && (!command.directory.empty() || !command.environment.empty() ||
                     command.elevation || command.login_shell)) {
    return fail(ErrorCode::invalid,
                "this host takes bare commands (`shell: none`), so a directory, variables, "
                "elevation and --login cannot be applied",
                "leave those options out");
  }
  return {};
}

Result<Outcome> run(const Access& access, const Command& command, const OutputSink& sink) {
  auto outcome = execute(access, command, sink);
  // PowerShell's runners have read no profile, so no change outdates them.
  if (outcome && !command.powershell && access.permit.may_change(access.route.host))
    access.pool.renew_spares(access.route);
  return outcome;
}

Result<Collected> collect(const Access& access, const Command& command) {
  Collected collected;
  collected.outcome = TRY(run(access, command, [&](Stream stream, std::string_view bytes) {
    auto& kept = stream == Stream::out ? collected.out : collected.err;
    kept += bytes.substr(0, kMostCollected - kept.size());
  }));
  return collected;
}

Result<Started> start(const Access& access, const Command& command) {
  const auto deadline = deadline_of(command);
  auto dialogue = command;
  dialogue.is_dialogue = true;
  dialogue.exact_stdout = !command.pty;
  auto started = TRY(begin(access, dialogue, posix::Input::follows, deadline));
  if (started.on_terminal && !command.pty) carry_input_as_data(started);
  if (!access.stop.requested()) return started;
  const bool stopped = stop_processes(access, command.elevation, started.process_groups);
  return fail(stopped ? ErrorCode::cancelled : ErrorCode::outcome_unknown,
              "cancelled just as the command started", "check what it did before trying again");
}

bool stop_processes(const Access& access, const std::optional<Elevation>& elevation,
                    const std::vector<long>& process_groups) {
  if (process_groups.empty()) return false;
  const Stop never;
  const Access control{
      .pool = access.pool, .permit = access.permit, .route = access.route, .stop = never};
  if (access.route.windows)
    return windows::stop_tree(control, process_groups.front(), kLongestStop);
  Command command{.text = posix::stop_script(process_groups),
                  .elevation = elevation,
                  .lane = ssh::Lane::control};
  if (elevation && elevation->within_line) {
    command.elevation = Elevation{.user = "root", .password = elevation->password};
  }
  const auto deadline = Clock::now() + kLongestStop;
  auto started = posix::launch(control, command, posix::Input::none, deadline);
  if (!started && elevation) {
    command.elevation.reset();
    started = posix::launch(control, command, posix::Input::none, deadline);
  }
  if (!started) return false;
  started->process_groups.clear();  // Should this run late, it is not stopped in its turn.
  const OutputSink discard = [](Stream, std::string_view) {};
  const auto outcome = Execution{control, command, *std::move(started), discard}.follow(deadline);
  return outcome && outcome->succeeded();
}

}  // namespace sshgate::remote
