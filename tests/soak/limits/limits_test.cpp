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

std::vector<Limit> all_limits() {
  std::vector<Limit> all;
  for (const auto& some : {call_limits(), approval_limits(), command_limits(),
                           shell_and_tunnel_limits(), output_limits(), file_limits(),
                           settings_limits(), console_and_plugin_limits(), connection_limits()}) {
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

// $SOAK_LIMITS, which may be empty, asks for the slow ones too, and narrows all to the rows that
// hold it.
bool is_wanted(std::string_view row, Tier tier) {
  const auto wanted = os::environment_variable("SOAK_LIMITS");
  return wanted ? contains(row, *wanted) : tier != Tier::slow;
}

std::vector<Limit> wanted_limits(Tier tier) {
  auto limits = all_limits();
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

TEST(Limits, GoingPastOneGetsAClearAnswer) {
  const Trial trial;
  for (const auto& limit : wanted_limits(Tier::quick)) expect_within_caps(trial, limit);
}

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
