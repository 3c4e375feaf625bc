#include "remote/posix/launch.hpp"

#include <algorithm>
#include <variant>

#include <fmt/format.h>

#include "base/id.hpp"
#include "base/os/fd.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "remote/posix/runner_channel.hpp"
#include "remote/windows/launch.hpp"

namespace sshgate::remote::posix {
namespace {

// A replacement is ready two round trips after its spare was taken, and a command takes one.
constexpr std::size_t kSpares = 3;
constexpr int kMostStaleRunners = kSpares + 1;
constexpr std::size_t kTokenLength = 20;
constexpr auto kLongestHandshake = std::chrono::seconds{45};

struct Plan {
  Command command;
  std::vector<std::string> preconditions;
};

struct Setback {
  Error error;
  std::optional<Obstacle> obstacle;
  bool stale = false;  // The runner died while it waited, so another may do.
};

using Attempt = std::variant<Started, Setback>;

Error explain_elevation(Obstacle obstacle, const std::string& host, const Elevation& elevation) {
  const std::string_view tool = elevation.method == Elevation::Method::su ? "su" : "sudo";
  const auto store =
      fmt::format("ask the operator to run `sshgate secret set {} --kind {}`", host, tool);
  if (obstacle == Obstacle::no_password && !elevation.password_withheld) {
    return {.code = ErrorCode::invalid,
            .cause = fmt::format("{} on {} wants a password, and none is stored", tool, host),
            .next_step = store};
  }
  if (obstacle == Obstacle::no_password || obstacle == Obstacle::wrong_password) {
    return {.code = ErrorCode::login_refused,
            .cause = fmt::format(
                "{} on {} rejected the stored password{}", tool, host,
                elevation.password_withheld ? " a short while ago, so it was not sent again" : ""),
            .next_step = store};
  }
  if (elevation.method == Elevation::Method::su) {
    return {.cause = fmt::format("su on {} did not start a shell as the target user", host),
            .next_step = "ask the operator to check su_user, and that this account has a shell"};
  }
  return {.cause = fmt::format("sudo on {} is missing, or allows neither a shell nor this command",
                               host),
          .next_step =
              "if sudoers lists exact commands, give one of them alone, with no pipe, "
              "redirect or variable; `sudo -l` lists them"};
}

Error explain(Obstacle obstacle, const std::string& host, const Command& command) {
  switch (obstacle) {
    case Obstacle::no_runner:
      return {.cause = fmt::format("{} did not start a POSIX shell", host),
              .next_step = fmt::format("run `sshgate test {}`: a device, a restricted shell or a "
                                       "forced command needs `shell: none`",
                                       host)};
    case Obstacle::login_shell:
      return {
          .cause = fmt::format("the profile on {} ended the login shell or waited for input", host),
          .next_step = "run it without --login"};
    case Obstacle::directory:
      return {.cause = fmt::format("cannot enter the directory {} on {}", quote(command.directory),
                                   host),
              .next_step = "check that it exists, and that this user may enter it"};
    case Obstacle::environment:
      return {.cause = fmt::format("the shell on {} refused to set one of the variables", host),
              .next_step = "leave out the names that a shell keeps for itself, such as UID"};
    default:
      return explain_elevation(obstacle, host, *command.elevation);
  }
}

Setback obstructed(const Handshake& handshake, const std::string& host, const Command& command) {
  const auto obstacle = handshake.obstacle_if_ended();
  auto error = explain(obstacle, host, command);
  error.cause += "; the command did not run";
  error.detail = printable(handshake.said());
  return {.error = std::move(error), .obstacle = obstacle};
}

Result<ssh::StandbyChannel> take_runner(const Access& access, const Command& command,
                                        Deadline deadline) {
  const auto request = [pty = command.pty, lane = command.lane, idle_ttl = command.idle_ttl,
                        os_unknown = bool{access.on_windows_banner}](
                           const std::string& token, const std::string& server_banner) {
    // cmd.exe would act on the redirects in the bootstrap.
    if (os_unknown && windows::is_windows_banner(server_banner))
      return ssh::ChannelRequest{.text = "exit"};
    return ssh::ChannelRequest{.text = bootstrap({.token = token, .pty = pty}),
                               .pty = pty,
                               .lane = lane,
                               .idle_ttl = idle_ttl};
  };
  if (command.lane == ssh::Lane::commands && !command.pty) {
    return access.pool.take(access.permit, access.route,
                            {.kind = "posix", .request = request, .spares = kSpares}, access.stop,
                            deadline);
  }
  auto token = random_token(kTokenLength);
  auto channel =
      TRY(access.pool.open(access.permit, access.route, request(token, {}), access.stop, deadline));
  return ssh::StandbyChannel{.channel = std::move(channel), .token = std::move(token)};
}

// Nothing while the handshake can still succeed, or once the command may be running.
std::optional<Setback> find_setback(const Access& access, const Command& command,
                                    const Handshake& handshake, const ssh::ChannelState& state) {
  const bool killed = !state.exit_signal.empty();
  const bool exited = (state.exit_status || killed) && (state.eof || state.closed);
  // `started` is printed before the command runs, so a shell that exits without it ran nothing.
  if (handshake.obstacle() || exited) {
    auto setback = obstructed(handshake, access.route.host, command);
    setback.stale = setback.obstacle == Obstacle::no_runner && handshake.was_ready() &&
                    !handshake.password_sent() && (killed || !handshake.command_sent());
    return setback;
  }
  if (handshake.command_sent() || !(state.closed || state.failure)) return std::nullopt;
  if (state.failure && state.failure->code == ErrorCode::failed) return Setback{*state.failure};
  Error error{
      .code = ErrorCode::unreachable,
      .cause = fmt::format("{} closed the channel; the command did not run", access.route.host),
      .next_step = fmt::format("try again, or run `sshgate test {}`", access.route.host),
      .detail = state.failure ? state.failure->cause : printable(handshake.said())};
  return Setback{.error = std::move(error),
                 .stale = !handshake.password_sent() && (handshake.was_ready() || state.failure)};
}

Setback interrupted(const Access& access) {
  if (access.stop.requested()) {
    return {.error = {.code = ErrorCode::cancelled,
                      .cause = "cancelled before the command started",
                      .next_step = "nothing ran, so it is safe to try again"}};
  }
  return {.error = {.code = ErrorCode::timed_out,
                    .cause = "the time limit passed before the command started",
                    .next_step = "nothing ran; try again with a longer --timeout"}};
}

Attempt attempt(const Access& access, const Plan& plan, Input input, Deadline deadline) {
  const auto& command = plan.command;
  auto taken = take_runner(access, command, deadline);
  if (!taken) return Setback{.error = std::move(taken).error()};
  if (auto known = windows::refuse_if_unexpected(access, taken->channel->server_banner()); !known) {
    return Setback{.error = std::move(known).error()};
  }
  auto channel =
      std::make_unique<RunnerChannel>(*std::move(taken), command, join(plan.preconditions, " && "));
  if (input == Input::none && !command.pty) channel->send_eof();

  const auto& handshake = channel->handshake();
  const auto patience_ends = Clock::now() + kLongestHandshake;
  for (;;) {
    if (access.stop.requested() || Clock::now() >= deadline) {
      if (handshake.command_sent()) break;
      return interrupted(access);
    }
    const auto state = channel->advance();
    if (state.started) break;
    if (auto setback = find_setback(access, command, handshake, state)) return *std::move(setback);
    if (state.closed || state.failure) break;
    const auto limit = handshake.command_sent() ? kNoDeadline : patience_ends;
    if (Clock::now() >= limit) return obstructed(handshake, access.route.host, command);
    os::wait_readable({channel->ready_fd(), access.stop.fd()}, std::min(deadline, limit));
  }
  auto groups = handshake.process_groups();
  return Started{.channel = std::move(channel),
                 .process_groups = std::move(groups),
                 .on_terminal = command.pty};
}

// The terminal is only for sudo or su to see. A sudo that found it on stdin would take it over, and
// its hang-up would end what the command leaves in the background.
void move_to_terminal(Plan& plan, Input input) {
  plan.command.pty = true;
  plan.command.elevation->demands_terminal = true;
  if (needs_watcher(plan.command)) {
    plan.preconditions.emplace_back(R"({ [ -z "${BASH_VERSION-}" ] || trap '' HUP; })");
  }
  plan.preconditions.emplace_back(
      input == Input::none
          ? "exec </dev/null"
          : R"({ [ -z "${BASH_VERSION-}" ] || eval 'exec < <(exec cat 2>/dev/null)'; })");
}

// Where sudoers allows exact commands and so no runner, the command itself is offered to sudo.
bool offer_as_exact_command(Plan& plan) {
  auto& command = plan.command;
  auto& elevation = *command.elevation;
  if (elevation.method != Elevation::Method::sudo || elevation.within_line ||
      !command.environment.empty() || command.login_shell || !is_argument_vector(command.text)) {
    return false;
  }
  const auto arguments =
      fmt::format("-u {} -- {}", shell_quote(elevation.user.empty() ? "root" : elevation.user),
                  trim(command.text));
  plan.preconditions.push_back(fmt::format("command sudo -n -l {} >/dev/null", arguments));
  command.text = "command sudo -n " + arguments;
  elevation.within_line = true;
  return true;
}

}  // namespace

Result<Started> launch(const Access& access, const Command& command, Input input,
                       Deadline deadline) {
  Plan plan{.command = command};
  std::optional<Error> refused_shell;
  for (int stale_runners = 0;;) {
    auto attempted = attempt(access, plan, input, deadline);
    if (auto* started = std::get_if<Started>(&attempted)) return std::move(*started);
    auto& [error, obstacle, stale] = std::get<Setback>(attempted);

    if (stale && ++stale_runners <= kMostStaleRunners) continue;
    if (obstacle == Obstacle::wrong_password && command.elevation->on_rejection) {
      command.elevation->on_rejection();
    }
    if (obstacle == Obstacle::needs_terminal) {
      move_to_terminal(plan, input);
      continue;
    }
    if (obstacle != Obstacle::elevation_refused && obstacle != Obstacle::no_password) {
      return fail(std::move(error));
    }
    if (!offer_as_exact_command(plan)) return fail(refused_shell.value_or(std::move(error)));
    refused_shell = std::move(error);
  }
}

}  // namespace sshgate::remote::posix
