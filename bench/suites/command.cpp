// One short command, as a whole process, beside OpenSSH.

#include <csignal>
#include <thread>

#include <fmt/core.h>

#include "bench/lab.hpp"

namespace sshgate::bench {
namespace {

constexpr Duration kThinkingTime{200};
const std::string kWarmPeer = "ssh, warm ControlMaster";

// Each side runs in blocks of its own, since a pause between calls is just what must not help.
Trial block_of(Trial call, int calls) {
  return [call = std::move(call), calls] {
    double total = 0;
    for (int done = 0; done < calls; ++done) total += call();
    return total / calls;
  };
}

void compare_short_commands(Duration round_trip) {
  const Lab lab{round_trip};
  const bool far = round_trip > Duration::zero();
  const Trial ours = trial_of(lab.sshgate({"run", "web", "--", "true"}));
  const Trial theirs = trial_of(lab.ssh({"web", "true"}));

  const Trial our_first = [&] {
    lab.gateway.stop_daemon(SIGTERM);
    return ours();
  };
  auto times = race({our_first, trial_of(lab.ssh({"-o", "ControlPath=none", "web", "true"}))}, 7,
                    kThinkingTime);
  print_comparison("First call, daemon start included, " + lab.distance(), times[0], "ssh, cold",
                   times[1], 1);

  std::ignore = race({ours, theirs}, 3, kThinkingTime);
  times = race({ours, theirs}, 25, kThinkingTime);
  print_comparison("`true`, 200 ms apart, " + lab.distance(), times[0], kWarmPeer, times[1], 0.5);

  const int calls = far ? 20 : 100;
  times = race({block_of(ours, calls), block_of(theirs, calls)}, far ? 3 : 5, kThinkingTime);
  print_comparison("`true`, back to back, " + lab.distance(), times[0], kWarmPeer, times[1],
                   far ? 0.55 : 1);
}

void compare_changes(Duration round_trip) {
  const Lab lab{round_trip, "mode: trusted\n"};
  const std::string change = ": > ~/touched";
  const std::vector trials = {trial_of(lab.sshgate({"run", "web", "--", change})),
                              trial_of(lab.ssh({"web", change}))};
  std::ignore = race(trials, 2, kThinkingTime);
  const auto times = race(trials, 11, kThinkingTime);
  print_comparison("A change (audit record synced), 200 ms apart, " + lab.distance(), times[0],
                   kWarmPeer, times[1], 1);
}

}  // namespace

void bench_command() {
  print_comparison_heading();
  for (const Duration round_trip : {Duration{0}, Duration{40}}) {
    compare_short_commands(round_trip);
    compare_changes(round_trip);
  }
}

}  // namespace sshgate::bench
