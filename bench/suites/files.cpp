// Transfers beside scp, rsync and tar on a warm ControlMaster; an edit; memory; and a command
// during a transfer. The data is incompressible.

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <thread>

#include <fmt/core.h>

#include "base/os/file.hpp"
#include "base/os/process.hpp"
#include "base/text.hpp"
#include "bench/lab.hpp"

namespace sshgate::bench {
namespace file_suite {
namespace {

constexpr Duration kFar{40};
constexpr Duration kPause{500};
const std::string kTrusted = "mode: trusted\n";

void plant_files(const test::Scratch& scratch, int count, std::size_t size) {
  for (int i = 0; i < count; ++i) {
    scratch.write(fmt::format("data/d{}/f{}", i / 100, i), os::random_bytes(size), 0644);
  }
}

void plant_large(const test::Scratch& scratch) {
  std::filesystem::create_directory(scratch.path("data"));
  test::output_of({"sh", "-c", "head -c 256M /dev/urandom >" + scratch.path("data/large")});
}

// Copies the directory "data" from one side to "copy" on the other, each way that there is.
class Course {
 public:
  Course(const Lab& lab, bool up) : lab_(lab), up_(up) {}

  [[nodiscard]] const test::Scratch& source() const {
    return up_ ? lab_.gateway.workspace() : lab_.server.home();
  }

  void compare(const std::string& work, const std::vector<std::string>& peers, double goal,
               bool afresh = true, const std::string& cipher = "") const {
    std::vector<Trial> trials = {trial(ours(), afresh)};
    for (const auto& peer : peers) trials.push_back(trial(theirs(peer, cipher), afresh));
    std::ignore = time_program(
        lab_.ssh(cipher.empty() ? Lab::Words{"web", "true"}
                                : Lab::Words{"-c", cipher, cipher_host(cipher), "true"}));
    std::ignore = trials.front()();
    const auto times = race(trials, 3, kPause);
    const auto best = std::min_element(times.begin() + 1, times.end());
    auto peer = peers[best - times.begin() - 1];
    if (peers.size() > 1) peer += ", the fastest of " + join(peers, ", ");
    print_comparison(fmt::format("{} {}, {}", up_ ? "Upload" : "Download", work, lab_.distance()),
                     times.front(), cipher.empty() ? peer : peer + "; with " + cipher, *best, goal);
  }

 private:
  static std::string cipher_host(const std::string& cipher) {
    return cipher.empty() ? "web" : "equal";
  }

  [[nodiscard]] std::string from() const { return source().path("data"); }
  [[nodiscard]] std::string to() const {
    return (up_ ? lab_.server.home() : lab_.gateway.workspace()).path("copy");
  }

  [[nodiscard]] test::Invocation ours() const {
    return lab_.sshgate({up_ ? "upload" : "download", "web", from(), to()});
  }

  [[nodiscard]] test::Invocation theirs(const std::string& peer, const std::string& cipher) const {
    const auto host = cipher_host(cipher);
    const auto ssh = "ssh -F " + lab_.ssh_config();
    const auto ends = up_ ? fmt::format("{}/ {}:{}", from(), host, to())
                          : fmt::format("{}:{}/ {}", host, from(), to());
    const auto pack = fmt::format("tar -C {} -cf - .", from());
    const auto unpack = fmt::format("mkdir {0} && tar -C {0} -xf -", to());
    const auto line = peer == "rsync" ? fmt::format("exec rsync -a -e '{}' {}", ssh, ends)
                      : peer == "scp"
                          ? fmt::format("exec scp -F {} -rp {}", lab_.ssh_config(), ends)
                      : up_ ? fmt::format("{} | {} {} '{}'", pack, ssh, host, unpack)
                            : fmt::format("{} {} '{}' | {{ {}; }}", ssh, host, pack, unpack);
    return {.argv = {"sh", "-c", line}};
  }

  // A copy that differs from its source throws, so that it can never pass for speed.
  [[nodiscard]] Trial trial(test::Invocation invocation, bool afresh) const {
    return [this, afresh, invocation = std::move(invocation)] {
      if (afresh) os::remove_path(to());
      std::this_thread::sleep_for(kPause);
      const auto took = time_program(invocation);
      test::output_of({"diff", "-rq", from(), to()});
      return took;
    };
  }

  const Lab& lab_;
  bool up_;
};

void compare_large(Duration round_trip, bool up) {
  const Lab lab{round_trip, kTrusted};
  const Course course{lab, up};
  plant_large(course.source());
  const double goal = round_trip == kFar ? 1 / 3.0 : 1 / 1.5;
  course.compare("256 MiB", {"scp", "rsync", "tar"}, goal);
  course.compare("256 MiB", {"scp", "rsync", "tar"}, round_trip == kFar ? goal : 1, true,
                 "aes128-gcm@openssh.com");
}

void compare_small(bool up) {
  const Lab lab{kFar, kTrusted};
  const Course course{lab, up};
  plant_files(course.source(), 2000, 4096);
  course.compare("2,000 files of 4 KiB", {"tar"}, 1);
  course.compare("2,000 files of 4 KiB", {"rsync"}, 1 / 1.5);
  course.compare("the same tree, unchanged", {"rsync"}, 1, false);
}

void measure_edit() {
  constexpr Duration kRoundTrip{200};  // So that the work between round trips counts for little.
  const Lab lab{kRoundTrip, kTrusted};
  const auto path = lab.server.home().write("app.conf", "port = 80\n");
  const auto edit =
      trial_of(lab.sshgate({"edit", "web", path, "--insert-at", "0", "--content", "#", "--json"}));
  std::ignore = edit();
  print_figure("An edit, in whole round trips of 200 ms",
               static_cast<int>(race({edit}, 5, kPause).front() / kRoundTrip.count()),
               "round trips", 4);
}

void measure_memory(bool large) {
  const Lab lab{Duration{0}, kTrusted};
  const auto& here = lab.gateway.workspace();
  if (large) {
    std::filesystem::resize_file(here.write("data/large", ""), std::uint64_t{4} << 30U);
  } else {
    plant_files(here, 100'000, 100);
  }
  const auto remote = lab.server.home().path("copy");
  for (const auto& words :
       {Lab::Words{"upload", "web", "data", remote}, {"download", "web", remote, "copy"}}) {
    std::ignore = time_program(lab.sshgate(words));
    print_figure(fmt::format("Daemon's peak memory: {} of {}", words.front(),
                             large ? "4 GiB" : "100,000 files"),
                 lab.daemon_memory("VmHWM"), "MiB", 100);
    lab.gateway.stop_daemon(SIGTERM);
  }
}

void compare_command_under_load(Duration round_trip) {
  const Lab lab{round_trip, kTrusted};
  std::filesystem::resize_file(lab.gateway.workspace().write("large", ""), std::uint64_t{8} << 30U);
  const auto command = trial_of(lab.sshgate({"run", "web", "--", "true"}));
  std::ignore = command();
  const auto alone = race({command}, 15, Duration{150}).front();
  test::Child upload{lab.sshgate({"upload", "web", "large", lab.server.home().path("large")})};
  std::this_thread::sleep_for(2 * kPause);
  const auto beside = race({command}, 15, Duration{150}).front();
  upload.signal(SIGINT);
  if (upload.finish().exit_code == 0) throw std::runtime_error("the upload ended too soon");
  print_comparison("`true` during an upload, " + lab.distance(), beside, "`true` alone", alone, 2);
}

}  // namespace
}  // namespace file_suite

void bench_files() {
  using namespace file_suite;
  print_comparison_heading();
  for (const bool up : {true, false}) {
    compare_small(up);
    for (const Duration round_trip : {kFar, Duration{0}}) compare_large(round_trip, up);
  }
  for (const Duration round_trip : {kFar, Duration{0}}) compare_command_under_load(round_trip);
  print_figure_heading();
  measure_edit();
  for (const bool large : {true, false}) measure_memory(large);
}

}  // namespace sshgate::bench
