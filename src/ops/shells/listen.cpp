#include "ops/shells/listen.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/utf8.hpp"
#include "ops/output/recording.hpp"
#include "ops/run/verdict.hpp"
#include "ops/shells/hints.hpp"
#include "ops/shells/open_shells.hpp"
#include "remote/posix/probes.hpp"

namespace sshgate::ops::shells {
namespace {

using namespace std::chrono_literals;

constexpr Duration kDefaultPatience = 30s;
constexpr Duration kFirstDoubt = 400ms;  // Of silence, before asking whether a program waits.

// The host knows best. Where it cannot tell, an unfinished line like a question has to do.
bool waits_for_input(const Shell& shell, const remote::Access& access) {
  using remote::posix::ProbeAnswer;
  const long session = shell.identity().remote_session;
  if (session == 0) return shell.seems_to_prompt();
  const auto probed = remote::collect(
      access, {.text = remote::posix::reading_terminal_script(session), .timeout = 10s});
  if (!probed || probed->outcome.end != remote::Outcome::End::exited) return false;
  const auto answer = static_cast<ProbeAnswer>(probed->outcome.exit_code);
  return answer == ProbeAnswer::yes || (answer != ProbeAnswer::no && shell.seems_to_prompt());
}

void report_turn(const gate::Call& call, const Shell& shell, api::Answer& answer) {
  const auto& turn = shell.turn();
  const auto& redaction = call.settings->redaction;
  if (shell.identity().is_device) {
    answer.fields["prompt"] = redaction.mask(turn.prompt);
    return;
  }
  answer.fields["directory"] = redaction.mask(turn.directory);
  if (turn.declined) {
    answer.status = api::Status::failed;
    answer.reason = "the line did not run, since the shell's directory had been moved";
    answer.next = "send it again, to have it judged for where the shell now is";
  } else if (turn.exit_code) {
    run::explain_outcome({.end = remote::Outcome::End::exited, .exit_code = *turn.exit_code}, {},
                         {.plain_exec = true}, answer);
  }
}

void report_closing(const Shell& shell, api::Answer& answer) {
  const auto& state = shell.channel_state();
  const bool was_idle = shell.reported_phase() == Phase::ready;
  if (state.exit_status && !shell.identity().is_device) {
    run::explain_outcome({.end = remote::Outcome::End::exited, .exit_code = *state.exit_status}, {},
                         {.plain_exec = true}, answer);
  } else if (state.failure || !shell.identity().is_device) {
    answer.status = was_idle ? api::Status::failed : api::Status::unknown;
    answer.reason = was_idle ? "the shell was lost"
                             : "the shell was lost during a command, so its outcome is unknown";
    answer.next = "open another, and check what was done before trying again";
  }
  answer.notes.emplace_back("the shell has closed");
}

void report(const gate::Call& call, const Shell& shell, api::Answer& answer) {
  const auto& id = shell.identity().id;
  const Phase phase = shell.phase();
  answer.fields["state"] = name_of(phase);
  if (phase == Phase::closed) return report_closing(shell, answer);
  if (phase == Phase::ready) return report_turn(call, shell, answer);
  answer.status = api::Status::running;
  const Hints hints{call.caller.origin.via, id};
  if (phase == Phase::running) {
    answer.reason = "the command is still running";
    answer.next = fmt::format("{}, or {}", hints.read(), hints.send_flag("interrupt"));
    return;
  }
  const auto prompt = to_valid_utf8(output::tidy(shell.unfinished_line()));
  answer.fields["prompt"] = prompt;
  answer.reason = "a program is waiting for input" + (prompt.empty() ? "" : " at " + quote(prompt));
  answer.next = fmt::format("{}, or {}", hints.send_answer(), hints.send_flag("interrupt"));
}

}  // namespace

api::Answer listen(gate::Call& call, Shell& shell, const remote::Access& access, bool interrupts) {
  const Recording recording{call, {.host = shell.identity().host}};
  const auto sink = recording.sink();
  std::size_t redactions = 0;
  auto deadline = call.answer_by == kNoDeadline ? Clock::now() + kDefaultPatience : call.answer_by;
  bool stopped = false;
  bool seemed_to_wait = false;
  for (Duration doubt = kFirstDoubt;;) {
    shell.pump();
    const auto quiet = shell.quiet_for();
    sink(Stream::out, shell.take_output(quiet >= 100ms, redactions));
    if (quiet < kFirstDoubt) doubt = kFirstDoubt;
    // Only if nothing came while the host was being asked.
    if (std::exchange(seemed_to_wait, false) && quiet >= kFirstDoubt &&
        shell.phase() == Phase::running) {
      shell.mark_waiting();
    }
    if (shell.phase() != Phase::running || Clock::now() >= deadline || shell.wanted > 0) break;
    if (call.stop().requested() && !std::exchange(stopped, true)) {
      if (!interrupts) break;
      shell.send_keys({}, "\x03");
      deadline = Clock::now() + 2s;
    } else if (quiet >= doubt && !stopped) {
      seemed_to_wait = waits_for_input(shell, access);
      doubt = shell.quiet_for() + std::min<Duration>(quiet, 5s);
    } else {
      os::wait_readable({shell.ready_fd(), stopped ? -1 : call.stop().fd()},
                        std::min(deadline, Clock::now() + 20ms));
    }
  }
  sink(Stream::out, shell.take_output(true, redactions));

  api::Answer answer{.fields = {{"shell", shell.identity().id}, {"exit_code", nullptr}}};
  recording.finish(answer);
  answer.fields["redactions"] = redactions;
  answer.altered = answer.altered || redactions > 0;
  call.job->add_to_record("redactions", redactions);
  call.job->add_to_record("shell", json::string{shell.identity().id});
  report(call, shell, answer);
  shell.mark_reported();
  if (shell.phase() == Phase::closed) {
    call.services.resident<OpenShells>().remove(shell.identity().id);
  }
  return answer;
}

}  // namespace sshgate::ops::shells
