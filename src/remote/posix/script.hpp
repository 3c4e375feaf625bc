// The shell text that sshgate itself sends to a POSIX host.
//
// A runner prints `ready`, reads one line, checks it and evaluates it. That line either starts
// another runner (under sudo, su or a login shell) or prints `started` and runs the command.
// A marker reads TOKEN:KIND:DETAIL: and is put together by printf, so that no echo of our own
// text can pass for one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "remote/command.hpp"

namespace sshgate::remote::posix {

inline constexpr std::string_view kReady = "ready";  // Detail: the process group, then "b" in bash.
inline constexpr std::string_view kStarted = "started";
inline constexpr std::string_view kPassword = "password";
inline constexpr std::string_view kFailed = "failed";  // Detail: one of the next three.
inline constexpr std::string_view kFailedDirectory = "directory";
inline constexpr std::string_view kFailedEnvironment = "environment";
inline constexpr std::string_view kFailedPrecondition = "precondition";
// From a watcher. Details: the process group, if it leads one; the command's exit code, and then
// nothing, once its output has ended too.
inline constexpr std::string_view kGroup = "group";
inline constexpr std::string_view kEnded = "ended";
// Rare in text, so that output is seldom held back for looking like the start of `ended`.
inline constexpr char kBeforeEnded = '\036';
// `ready` and `started` come once for each stream. This is the detail of the one for stderr.
inline constexpr std::string_view kForStderr = "stderr";

// The runner that a line is for.
struct Runner {
  std::string token;  // Letters and digits.
  bool pty = false;
  bool bash = false;     // Known once it is ready.
  bool watched = false;  // Once elevated.
};

// When sudo 1.9.13 relays a terminal, it may hang or spin for good if its command exits with input
// unread. So there sudo starts a watcher, which starts the runner, prints `ended` and stays.
[[nodiscard]] bool needs_watcher(const Command& command);

// The exec request: one line that bash, dash, zsh, fish, tcsh and busybox read alike.
[[nodiscard]] std::string bootstrap(const Runner& runner);

// What to send a ready runner so that another becomes ready.
[[nodiscard]] std::string elevate_line(const Runner& runner, const Elevation& elevation);
[[nodiscard]] std::string login_line(const Runner& runner, bool elevated);

// What to send it so that the command runs, provided that `precondition` (if any) succeeds.
[[nodiscard]] std::string command_line(const Runner& runner, const Command& command,
                                       std::string_view precondition);

// Whether the text is one program with literal arguments, and so needs no shell.
[[nodiscard]] bool is_argument_vector(std::string_view text);

// A command that stops these process groups and their sessions, and succeeds once they are gone.
[[nodiscard]] std::string stop_script(const std::vector<long>& process_groups);
// The same for the groups that a shell word expands to.
[[nodiscard]] std::string stop_script_for(std::string_view word);

}  // namespace sshgate::remote::posix
