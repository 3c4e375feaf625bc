#include "remote/posix/script.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"

namespace sshgate::remote::posix {
namespace {

// `read` takes a byte at a time; from here on, starting `head` is the cheaper way.
constexpr std::size_t kLongLine = 4096;

bool is_printable_ascii(char byte) { return byte >= ' ' && byte <= '~'; }

std::string print_marker(const Runner& runner, std::string_view kind, std::string_view detail) {
  return fmt::format("printf %s: {} {} {}", runner.token, kind, detail);
}

std::string print_on_both(const Runner& runner, std::string_view kind, std::string_view detail) {
  return fmt::format("{} >&2 && {}", print_marker(runner, kind, kForStderr),
                     print_marker(runner, kind, detail));
}

// A line ends in the token and its own length, so one that lost any bytes is never evaluated.
std::string evaluate_if_whole(const Runner& runner) {
  return fmt::format(R"(case $_sg in *" #{}-${{#_sg}}") eval "$_sg";; *) exit 125;; esac)",
                     runner.token);
}

std::string terminated(const Runner& runner, std::string line) {
  line += fmt::format(" #{}-", runner.token);
  std::size_t length = line.size();
  while (length != line.size() + std::to_string(length).size()) ++length;
  return line += fmt::format("{}\n", length);
}

// Holds no quote, backslash, `!` or line break, since it goes inside the bootstrap's quotes.
// It reports group 0 unless it leads one: anything else could name the server's own.
std::string runner_text(const Runner& runner) {
  return fmt::format(
      "set +xv; unset BASH_EXECUTION_STRING; _sg=0; kill -0 -$$ 2>/dev/null && _sg=$$; "
      "{}{} && IFS= read -r _sg && {}",
      runner.pty ? "stty -icanon -echo -isig -iexten -ixon -icrnl -opost min 1 time 0 && " : "",
      print_on_both(runner, kReady, "$_sg${BASH_VERSION+b}"), evaluate_if_whole(runner));
}

// Read alike by printf and by bash's $'...'.
std::string with_octal_escapes(std::string_view bytes) {
  std::string escaped;
  escaped.reserve(bytes.size());
  for (const char byte : bytes) {
    const bool special = byte == '\'' || byte == '\\' || byte == '%' || byte == '!' ||
                         (byte == '-' && escaped.empty());
    if (is_printable_ascii(byte) && !special) {
      escaped += byte;
    } else {
      escaped += fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
    }
  }
  return escaped;
}

// Sets $_sg, in printable ASCII so that no locale or terminal can read it another way. Always one
// quoted piece, because bash takes quadratic time over many.
std::string assign(const Runner& runner, std::string_view value) {
  if (std::ranges::all_of(value, is_printable_ascii) && !contains(value, "'")) {
    return fmt::format("_sg='{}'", value);
  }
  if (runner.bash) return fmt::format("_sg=$'{}'", with_octal_escapes(value));
  return fmt::format("_sg=$(printf '{}.') && _sg=${{_sg%.}}", with_octal_escapes(value));
}

std::string change_directory(const Runner& runner, std::string_view directory) {
  constexpr std::string_view kHomePrefix =
      "~abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";
  std::string_view base = directory.starts_with('/') ? "" : ".";  // "./" keeps CDPATH out of it.
  const auto first = directory.substr(0, directory.find('/'));
  if (first.starts_with('~') && first.find_first_not_of(kHomePrefix) == std::string_view::npos) {
    base = first;
    directory.remove_prefix(first.size());
  }
  directory.remove_prefix(std::min(directory.find_first_not_of('/'), directory.size()));
  return fmt::format(R"({} && cd {}/"$_sg")", assign(runner, directory), base);
}

std::string or_fail(const Runner& runner, std::string_view attempt, std::string_view what) {
  return fmt::format("{} || {{ {} >&2; exit 125; }}; ", attempt,
                     print_marker(runner, kFailed, what));
}

std::string_view program_of(std::string_view text) {
  text = trim(text);
  return text.substr(0, text.find(' '));
}

// `eval` always forks. A lone program replaces the shell instead, as it does under `bash -c`, so a
// signal that ends it is reported as one. bash hashes neither builtins nor functions.
std::string exec_if_lone_program(const Runner& runner, std::string_view text) {
  const auto program = program_of(text);
  if (!runner.bash || !is_argument_vector(text) || program == "time" || program.starts_with('-')) {
    return "";
  }
  if (contains(program, "/")) return R"(_sg="exec $_sg" && )";
  return fmt::format(
      R"(if {{ hash {0} && hash -t {0}; }} >/dev/null 2>&1; then _sg="exec $_sg"; fi && )",
      program);
}

std::string shell_for(const Runner& runner) { return runner.bash ? "bash --norc" : "/bin/sh"; }

std::string print_ended(const Runner& runner, std::string_view detail) {
  return fmt::format(R"(printf "{}%s" {}:{}:{}:)", with_octal_escapes({&kBeforeEnded, 1}),
                     runner.token, kEnded, detail);
}

// Runs its arguments, and says nothing of its own but the markers. It outlasts a signal to the
// group, so that the command's handlers have their time. Then it swallows what is still typed:
// until the terminal is hung up or, after a TERM, falls quiet.
//
// With `piped`, output goes through a pipe as it would with no terminal: it ends with its last
// writer, and a writer learns when nobody reads.
std::string watcher_text(const Runner& runner, bool piped) {
  const auto close_output = print_ended(runner, R"("")");
  const auto open_output =
      piped ? fmt::format(R"(trap : HUP; exec > >(trap "" INT QUIT TERM; cat; {}) 3>&1)",
                          close_output)
            : "exec 3>&1";
  // bash runs an EXIT trap at once when a hang-up ends it, where a HUP trap would wait for the
  // command.
  constexpr std::string_view kPrepare =
      R"(set +euxv; _sg_min=1; trap : INT QUIT; trap _sg_min=0 TERM; exec 2>/dev/null; )"
      R"(_sg_swallow() { exec >/dev/null 3>&-; stty raw -echo -iexten min $1 time 2; cat; }; )"
      R"(_sg_hung_up() { trap "" HUP; kill -HUP 0; _sg_swallow 0; })";
  return fmt::format(
      R"({}; {}; kill -0 -$$ && {} && trap _sg_hung_up EXIT; (exec "$@" 2>&3 3>&-); _sg=$?; )"
      R"(trap "" HUP PIPE TTIN TTOU; trap - EXIT; {}; {}; _sg_swallow $_sg_min; exit $_sg)",
      kPrepare, open_output, print_marker(runner, kGroup, "$$"), print_ended(runner, "$_sg"),
      piped ? ":" : close_output);
}

}  // namespace

bool needs_watcher(const Command& command) {
  const auto& elevation = command.elevation;
  return command.pty && !command.is_dialogue && elevation &&
         elevation->method == Elevation::Method::sudo && !elevation->within_line;
}

std::string bootstrap(const Runner& runner) {
  // A bash that leads its own group is the runner. Any other login hands over to sh, which finds
  // the best shell and makes a group if the server did not. The runner comes last on the line, so
  // that nothing can follow the command. A watcher's group will do, and a new one has no terminal.
  const auto choose_shell = fmt::format(
      R"(set -- /bin/sh; command -v bash && set -- bash --norc; {}exec "$@" -c "$0")",
      runner.watched ? "" : R"(kill -0 -$$ || { command -v setsid && set -- setsid "$@"; }; )");
  return fmt::format("eval 'builtin shopt -uo posix{2}' || exec /bin/sh -c '{0}' '{1}'; eval '{1}'",
                     choose_shell, runner_text(runner), runner.watched ? "" : " && kill -0 -$$");
}

// Messages are asked for in English, since the handshake has to recognise some of them.
std::string elevate_line(const Runner& runner, const Elevation& elevation) {
  const auto user = assign(runner, elevation.user.empty() ? "root" : elevation.user);
  if (elevation.method == Elevation::Method::su) {
    return terminated(
        runner, fmt::format(R"({} && export LC_ALL=C LANGUAGE=C && exec su - "$_sg" -c {})", user,
                            shell_quote(bootstrap(runner))));
  }
  const auto asking = elevation.password ? fmt::format("-S -p {}:{}::", runner.token, kPassword)
                                         : std::string{"-n"};
  if (elevation.within_line) {
    // Whether it worked is for the line's own sudo to say.
    return terminated(
        runner, fmt::format("LANGUAGE=C command sudo {} -v || :; {}", asking, runner_text(runner)));
  }
  const auto watcher =
      runner.watched ? fmt::format("{} -c '{}' sh ", shell_for(runner),
                                   watcher_text(runner, runner.bash && elevation.demands_terminal))
                     : "";
  return terminated(
      runner,
      fmt::format(
          R"({} && export LANGUAGE=C && exec sudo {} -H -u "$_sg" -- {}{} -c 'unset LANGUAGE; {}')",
          user, asking, watcher, shell_for(runner), runner_text(runner)));
}

std::string login_line(const Runner& runner, bool elevated) {
  // csh takes -l only by itself, and a service account's own shell may refuse everyone.
  const std::string_view fallback = runner.bash ? "bash" : "/bin/sh";
  return terminated(
      runner,
      fmt::format(
          R"(case ${{SHELL-}} in ''|*csh{}) _sg={};; *) _sg=$SHELL;; esac; exec "$_sg" -l -c {})",
          elevated ? "|*nologin|*false" : "", fallback, shell_quote(bootstrap(runner))));
}

std::string command_line(const Runner& runner, const Command& command,
                         std::string_view precondition) {
  std::string line;
  if (runner.pty) {
    line += "stty icanon isig iexten icrnl; export PAGER=cat GIT_PAGER=cat SYSTEMD_PAGER=cat; ";
  }
  if (!command.directory.empty()) {
    line += or_fail(runner, change_directory(runner, command.directory), kFailedDirectory);
  }
  if (!precondition.empty()) {
    line +=
        or_fail(runner, assign(runner, precondition) + R"( && eval "$_sg")", kFailedPrecondition);
  }
  for (const auto& [name, value] : command.environment) {
    line += or_fail(runner, fmt::format(R"({} && export {}="$_sg")", assign(runner, value), name),
                    kFailedEnvironment);
  }
  // sudo remembers a password for its parent process, which therefore has to stay.
  const bool shell_stays = command.elevation && command.elevation->within_line;
  line += fmt::format(R"({} && {}{} && eval "unset _sg;$_sg"{}{})", assign(runner, command.text),
                      shell_stays ? "" : exec_if_lone_program(runner, command.text),
                      print_on_both(runner, kStarted, "."),
                      runner.pty && command.exact_stdout ? " 2>/dev/null" : "",
                      shell_stays ? "; exit" : "");
  line = terminated(runner, std::move(line));

  // `head` may read ahead, since nothing follows until `started`. On a terminal `read` may too.
  if (line.size() < kLongLine || runner.pty) return line;
  return terminated(runner, "_sg=$(head -n 1) && " + evaluate_if_whole(runner)) + line;
}

bool is_argument_vector(std::string_view text) {
  text = trim(text);
  const auto program = program_of(text);
  if (program.empty() || shell_quote(program) != program) return false;
  bool quoted = false;
  for (const char byte : text) {
    if (byte == '\'') {
      quoted = !quoted;
    } else if (!quoted && byte != ' ' && byte != '=' && shell_quote({&byte, 1}).size() != 1) {
      return false;
    }
  }
  return !quoted;
}

// /proc finds the groups that `timeout` and job control make within a session and the sessions that
// sudo and su make below it, and tells zombies from the living. Without it, kill -0 is all there
// is.
std::string stop_script_for(std::string_view word) {
  constexpr std::string_view kScript = R"sh(
set +euf; unset IFS; export LC_ALL=C
find_groups() {
  groups=
  for id in $ids; do
    if said=$(kill -0 "-$id" 2>&1); then
      [ -r /proc/$$/stat ] || groups="$groups $id"
    else
      case $said in *ermitted*) groups="$groups $id";; esac
    fi
  done
  members= leaders= workers= known=$ids
  for file in /proc/[0-9]*/stat; do
    read -r stat <"$file" || continue
    set -- ${stat%% *} ${stat##*) }
    [ $# -gt 20 ] || continue # A name with a line break could pose as the fields.
    pid=$1 state=$2 parent=$3 group=$4 session=$5
    case " $ids " in
      *" $group "*|*" $session "*)
        members="$members $pid"
        case "$groups " in *" $group "*) ;; *) [ "$state" = Z ] || groups="$groups $group";; esac
        case "$state $stat" in Z*|*" (sudo) "*) continue;; esac
        case "$workers " in *" $group "*) ;; *) workers="$workers $group";; esac;;
      *) [ "$pid" != "$session" ] || leaders="$leaders $pid:$parent";;
    esac
  done
  for leader in $leaders; do
    case "$members " in *" ${leader#*:} "*) ids="$ids ${leader%:*}";; esac
  done
  [ "$ids" = "$known" ] || find_groups
  [ -n "$groups" ]
}
pause() { sleep "$1" || { [ "$1" != 0.5 ] || sleep 1; }; }
find_groups || exit 0
terminate() { failed=0; for group; do kill -TERM "-$group" || failed=1; done; return $failed; }
# A group of sudo's alone would pass the signal on, and cut the command's handler short.
[ -n "$workers" ] && terminate $workers || terminate $groups
for group in $groups; do kill -CONT "-$group"; done
for delay in 0.01 0.04 0.15 0.3 0.5 0.5 0.5; do pause $delay; find_groups || exit 0; done
for delay in 0.01 0.04 0.15 0.3 0.5; do
  for group in $groups; do kill -KILL "-$group"; done
  pause $delay; find_groups || exit 0
done
exit 1
)sh";
  return fmt::format("ids={}{}", word, kScript);
}

std::string stop_script(const std::vector<long>& process_groups) {
  return stop_script_for(fmt::format("'{}'", fmt::join(process_groups, " ")));
}

}  // namespace sshgate::remote::posix
