// Goes past the limits in docs/limits.md through the real programs.

#include <sys/resource.h>

#include <list>
#include <set>

#include "base/os/file.hpp"
#include "base/os/glob.hpp"
#include "base/os/process.hpp"
#include "base/text.hpp"
#include "e2e/isolated/machine.hpp"
#include "soak/limits/trial.hpp"
#include "support/locations.hpp"
#include "support/results.hpp"

namespace sshgate::soak {
namespace {

constexpr std::string_view kIsolatedRow = "Calls at once in [isolated mode](isolated.md)";
constexpr std::string_view kWhySlowAreSkipped = "it is slow; `scripts/soak --limits` runs it";

struct Area {
  const char* name;
  std::vector<Limit> (*limits)();

  friend void PrintTo(const Area& area, std::ostream* out) { *out << area.name; }
};

constexpr Area kAreas[] = {{"calls", call_limits},
                           {"approvals", approval_limits},
                           {"commands", command_limits},
                           {"shells_and_tunnels", shell_and_tunnel_limits},
                           {"output", output_limits},
                           {"files", file_limits},
                           {"settings", settings_limits},
                           {"consoles_and_plugins", console_and_plugin_limits},
                           {"connections", connection_limits}};

std::vector<Limit> all_limits() {
  std::vector<Limit> all;
  for (const auto& area : kAreas) std::ranges::copy(area.limits(), std::back_inserter(all));
  return all;
}

// $SOAK_LIMITS, which may be empty, asks for the slow ones too, and narrows all to the rows that
// hold it.
bool is_wanted(std::string_view row, Tier tier) {
  const auto wanted = os::environment_variable("SOAK_LIMITS");
  return wanted ? contains(row, *wanted) : tier != Tier::slow;
}

std::vector<Limit> wanted_limits(Tier tier, std::vector<Limit> limits = all_limits()) {
  std::erase_if(limits, [&](const Limit& limit) {
    return limit.tier != tier || !is_wanted(limit.name, tier);
  });
  return limits;
}

// Each call gets a minute.
void expect_within_caps(const Trial& trial, const Limit& limit) {
  SCOPED_TRACE(limit.name);
  const auto start = Clock::now();
  trial.cli({"hosts"});
  cap_processor_time(trial.gateway.daemon_pid());
  std::string said;
  EXPECT_NO_THROW(said = limit.exceed(trial));
  EXPECT_TRUE(contains(said, limit.expected)) << said.substr(0, 600);
  trial.restore_settings();
  EXPECT_EQ(trial.gateway.call({"hosts"}).exit_code, 0);
  expect_fronts_memory_within_cap();
  expect_memory_within_cap(trial.gateway.daemon_pid());
  fmt::print("{:>6} ms  {}\n", std::chrono::duration_cast<Duration>(Clock::now() - start).count(),
             limit.name);
}

// Some trials hold more sockets than the usual soft limit allows.
void allow_many_descriptors() {
  rlimit descriptors{};
  ::getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &descriptors);
}

// By area, since all in one test come near its time limit on a busy machine.
class QuickLimits : public testing::TestWithParam<Area> {};

TEST_P(QuickLimits, GoingPastOneGetsAClearAnswer) {
  const auto limits = wanted_limits(Tier::quick, GetParam().limits());
  if (limits.empty()) GTEST_SKIP() << "no quick trial of this area is wanted";
  const Trial trial;
  for (const auto& limit : limits) expect_within_caps(trial, limit);
}

INSTANTIATE_TEST_SUITE_P(ByArea, QuickLimits, testing::ValuesIn(kAreas));

TEST(Limits, GoingPastOneOfLoginsGetsAClearAnswer) {
  SKIP_WITHOUT_ACCOUNTS();
  if (os::paths_matching("/usr/lib/*/security/pam_oath.so").empty()) {
    GTEST_SKIP() << "libpam-oath is not installed";
  }
  const Trial trial;
  for (const auto& limit : wanted_limits(Tier::with_accounts)) expect_within_caps(trial, limit);
}

TEST(Limits, GoingPastACostlyOneGetsAClearAnswer) {
  const auto limits = wanted_limits(Tier::slow);
  if (limits.empty()) GTEST_SKIP() << kWhySlowAreSkipped;
  allow_many_descriptors();
  for (const auto& limit : limits) expect_within_caps(Trial{}, limit);
}

class IsolatedLimits : public test::Machine {
 protected:
  void SetUp() override {
    if (!is_wanted(kIsolatedRow, Tier::slow)) GTEST_SKIP() << kWhySlowAreSkipped;
    Machine::SetUp();
  }

  // Makes 257 calls that last, and says how many were accepted.
  std::string hold_calls(const std::string& user) {
    auto holder = invocation(user, R"(perl -MIO::Socket::UNIX -e '$| = 1; $SIG{PIPE} = "IGNORE";
        sysread STDIN, $call, 4096;
        @held = grep { print $_ $call; sysread $_, my $byte, 1 }
                map { IO::Socket::UNIX->new("/run/sshgate/daemon.sock") } 1..257;
        print scalar(@held), "\n"; <STDIN>')");
    holder.input = endless_call();
    holder.keep_input_open = true;
    return holders.emplace_back(holder).read_through("\n");
  }

  std::list<test::Child> holders;
};

TEST_F(IsolatedLimits, AgentsCallsLeaveRoomForOperators) {
  ok("root", "SUDO_USER=admin1 sshgate init --isolated --agents agent1,agent2,outsider,deploy");
  const auto status = as("admin1", "sshgate daemon status --json").json();
  const auto daemon = std::to_string(integer_at(status, "pid").value());
  ok("root",
     "setpriv --reuid sshgate --regid sshgate --clear-groups prlimit --cpu=60 --pid " + daemon);
  for (const char* user : {"agent1", "agent2", "outsider"}) EXPECT_EQ(hold_calls(user), "256\n");
  EXPECT_EQ(hold_calls("deploy"), "128\n");
  EXPECT_THAT(as("deploy", "sshgate hosts").err, HasSubstr("make fewer calls at once"));
  ok("admin1", "sshgate hosts");
  expect_memory_within_cap(std::stoi(daemon));
  for (auto& holder : holders) holder.close_input();
  ok("deploy", "sshgate hosts");
}

TEST(Limits, EveryOneOnThePageIsTried) {
  std::set<std::string_view> tried = {kIsolatedRow};
  for (const auto& limit : all_limits()) tried.insert(limit.name);
  std::set<std::string_view> listed;
  const auto page = test::must(os::read_file(test::source_path("docs/limits.md"), SIZE_MAX));
  for (const auto line : split(page, '\n')) {
    if (!line.starts_with("| ") || line.starts_with("| What |")) continue;
    listed.insert(trim(split(line, '|')[1]));
  }
  EXPECT_THAT(listed, testing::ContainerEq(tried));
}

}  // namespace
}  // namespace sshgate::soak
