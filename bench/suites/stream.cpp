// A gibibyte of log text through stdout, redacted and hashed, and the daemon's memory meanwhile.

#include <array>
#include <random>
#include <thread>

#include <fmt/core.h>

#include "bench/lab.hpp"

namespace sshgate::bench {
namespace {

// Web, login and application logs, with the words that make a redactor look twice.
std::string mixed_log_text(std::size_t size) {
  constexpr std::array kPaths = {"/", "/api/v2/orders", "/static/app.js", "/login?next=/account"};
  std::mt19937 random{7};
  const auto below = [&](unsigned limit) { return random() % limit; };
  std::string text;
  while (text.size() < size) {
    const auto time = fmt::format("{:02}:{:02}:{:02}", below(24), below(60), below(60));
    const auto client = fmt::format("198.51.{}.{}", below(256), below(256));
    const auto kind = below(10);
    if (kind < 5) {
      text += fmt::format(
          "{} - - [12/Mar/2026:{} +0000] \"GET {} HTTP/1.1\" 200 {} \"https://example.com/\" "
          "\"Mozilla/5.0 (X11; Linux x86_64)\"\n",
          client, time, kPaths.at(below(kPaths.size())), below(90'000));
    } else if (kind < 7) {
      text += fmt::format("Mar 12 {} web sshd[{}]: Failed password for root from {} port {} ssh2\n",
                          time, below(60'000), client, below(60'000));
    } else {
      text += fmt::format(
          "{{\"time\":\"2026-03-12T{}Z\",\"level\":\"info\",\"msg\":\"token refreshed\","
          "\"request_id\":\"{:08x}{:08x}\",\"duration_ms\":{}}}\n",
          time, random(), random(), below(900));
    }
  }
  text.resize(size);
  return text;
}

}  // namespace

void bench_stream() {
  const Lab lab{Duration{0}};
  const std::string file =
      lab.server.home().write("app.log", mixed_log_text(std::size_t{64} << 20));
  std::string command = "cat";
  for (int copy = 0; copy < 16; ++copy) command += ' ' + file;

  std::ignore = time_program(lab.sshgate({"run", "web", "--", "true"}));
  std::this_thread::sleep_for(Duration{500});
  const double idle = lab.daemon_memory("VmRSS");

  const auto ours = lab.sshgate({"run", "web", "--", command});
  std::ignore = time_program(lab.ssh({"web", "true"}));
  const auto times = race(
      {trial_of(piped(ours, "| cat")), trial_of(piped(lab.ssh({"web", command}), "| cat"))}, 3);
  print_comparison_heading();
  print_comparison("1 GiB of log text into a pipe, loopback", times[0], "ssh, warm ControlMaster",
                   times[1], 1.25);

  std::ignore = time_program(piped(ours, "| { sleep 4; cat; }"));
  print_figure_heading();
  print_figure("Daemon's peak memory, with a reader that stalls for 4 s",
               lab.daemon_memory("VmHWM"), "MiB", 64);
  print_figure("Idle daemon with one warm host", idle, "MiB", 20);
}

}  // namespace sshgate::bench
