#include "bench/course.hpp"

#include <algorithm>
#include <filesystem>
#include <thread>

#include <fmt/core.h>

#include "base/os/file.hpp"
#include "base/os/process.hpp"
#include "base/text.hpp"

namespace sshgate::bench {
namespace {

std::string cipher_host(const std::string& cipher) { return cipher.empty() ? "web" : "equal"; }

// A virtual machine is slow to hand out memory that it has not used of late, so what a copy costs
// depends on which program's copy was removed before it. Here that is always its own.
Trial after_itself(Trial trial) {
  return [trial = std::move(trial)] {
    std::ignore = trial();
    return trial();
  };
}

}  // namespace

void plant_files(const test::Scratch& scratch, int count, std::size_t size) {
  for (int i = 0; i < count; ++i) {
    scratch.write(fmt::format("data/d{}/f{}", i / 100, i), os::random_bytes(size), 0644);
  }
}

void Course::compare(const std::string& work, const std::vector<std::string>& peers, double goal,
                     Before before, const std::string& cipher) const {
  std::vector<Trial> trials = {trial(ours(), before)};
  for (const auto& peer : peers) trials.push_back(trial(theirs(peer, cipher), before));
  std::ignore = time_program(lab_.ssh(cipher.empty()
                                          ? Lab::Words{"web", "true"}
                                          : Lab::Words{"-c", cipher, cipher_host(cipher), "true"}));
  std::ignore = trials.front()();
  if (lab_.is_near()) std::ranges::transform(trials, trials.begin(), after_itself);
  const auto times = race(trials, rounds_, kSettlingPause);
  const auto best = std::min_element(times.begin() + 1, times.end());
  auto peer = peers[best - times.begin() - 1];
  if (peers.size() > 1) peer += ", the fastest of " + join(peers, ", ");
  print_comparison(fmt::format("{} {}, {}", up_ ? "Upload" : "Download", work, lab_.distance()),
                   times.front(), cipher.empty() ? peer : peer + "; with " + cipher, *best, goal);
}

std::string Course::to() const {
  return (up_ ? lab_.server.home() : lab_.gateway.workspace()).path("copy");
}

test::Invocation Course::ours() const {
  return lab_.sshgate({up_ ? "upload" : "download", "web", from(), to()});
}

test::Invocation Course::theirs(const std::string& peer, const std::string& cipher) const {
  const auto host = cipher_host(cipher);
  const auto ssh = "ssh -F " + lab_.ssh_config();
  const auto ends = up_ ? fmt::format("{}/ {}:{}", from(), host, to())
                        : fmt::format("{}:{}/ {}", host, from(), to());
  const auto pack = fmt::format("tar -C {} -cf - .", from());
  const auto unpack = fmt::format("mkdir {0} && tar -C {0} -xf -", to());
  const auto line = peer == "rsync" ? fmt::format("exec rsync -a -e '{}' {}", ssh, ends)
                    : peer == "scp" ? fmt::format("exec scp -F {} -rp {}", lab_.ssh_config(), ends)
                    : up_           ? fmt::format("{} | {} {} '{}'", pack, ssh, host, unpack)
                          : fmt::format("{} {} '{}' | {{ {}; }}", ssh, host, pack, unpack);
  return {.argv = {"sh", "-c", line}};
}

// A copy that differs from its source throws, so that it can never pass for speed.
Trial Course::trial(test::Invocation invocation, Before before) const {
  return [this, before, invocation = std::move(invocation)] {
    if (before == Before::nothing) os::remove_path(to());
    if (before == Before::other_content) {
      test::output_of({"find", to(), "-type", "f", "-exec", "truncate", "-s", "-1", "{}", "+"});
    }
    std::this_thread::sleep_for(kSettlingPause);
    const auto took = time_program(invocation);
    test::output_of({"diff", "-rq", from(), to()});
    return took;
  };
}

void compare_large(Duration round_trip, bool up, double goal, const std::string& cipher) {
  const Lab lab{round_trip, kTrustedPolicy};
  const Course course{lab, up, round_trip == Duration{0} ? 15 : 3};  // Loopback times scatter.
  const auto data = course.source().path("data");
  std::filesystem::create_directory(data);
  test::output_of({"sh", "-c", "head -c 256M /dev/urandom >" + data + "/large"});
  course.compare("256 MiB", {"scp", "rsync", "tar"}, goal, Before::nothing, cipher);
}

}  // namespace sshgate::bench
