// The scripts for jobs on a host with no bash, read a byte at a time.
#include "e2e/jobs/site.hpp"
#include "remote/posix/spool.hpp"

namespace sshgate::test {
namespace {

using remote::posix::JobState;

TEST(PlainSh, RunsAJobOnceAndReportsItFromAnyOffset) {
  const Scratch home;
  const auto sh = [&](const std::string& script) {
    return run_program({.argv = {"/bin/sh", "-c", script}, .environment = {{"HOME", home.path()}}});
  };
  const auto spool = sh(remote::posix::make_spool_script("r_one")).out;
  const auto start = remote::posix::start_job_script(
      spool, "echo ran >> ~/runs; printf 'a\\0out 0 9\\nb'; echo err >&2; exit 9", {});
  ASSERT_EQ(sh(start).exit_code, 0);
  sh(start);

  std::array<std::string, 2> streams;
  std::optional<JobState> state;
  ASSERT_TRUE(eventually([&] {
    streams = {};
    remote::posix::SpoolReader reader{[&](Stream stream, auto, std::string_view bytes) {
      streams.at(static_cast<std::size_t>(stream)) += bytes;
    }};
    for (const char byte : sh(remote::posix::read_spool_script(spool, {1, 0}, Duration{400})).out) {
      reader.feed({&byte, 1});
    }
    state = reader.state();
    return !state || state->stage != JobState::Stage::running;
  }));
  ASSERT_TRUE(state);
  EXPECT_EQ(state->stage, JobState::Stage::exited);
  EXPECT_EQ(state->number, 9);
  EXPECT_EQ(streams[0], '\0' + std::string{"out 0 9\nb"});
  EXPECT_EQ(streams[1], "err\n");

  // A start that arrives after someone has looked, and found nothing, must not run.
  const auto late = sh(remote::posix::make_spool_script("r_two")).out;
  EXPECT_EQ(sh(remote::posix::job_state_script(late)).out, "vanished 0 0\n");
  EXPECT_NE(sh(remote::posix::start_job_script(late, "echo late >> ~/runs", {})).exit_code, 0);
  EXPECT_EQ(home.read("runs"), "ran\n");

  sh("touch -t 200001010000 " + shell_quote(late));
  sh(remote::posix::make_spool_script("r_three"));
  EXPECT_EQ(os::list_directory(os::parent_of(late)), (Words{"r_one", "r_three"}));
}

TEST(PlainSh, TakesNoBrokenReportForAState) {
  for (const auto* report : {"", "exited 0", "exited 0 0\nout 0 5\nabc", "running 1 0\n",
                             "done 0 0\n", "exited 0 0\nin 0 0\n", "exited -1 0\n"}) {
    remote::posix::SpoolReader reader{[](Stream, auto, std::string_view) {}};
    reader.feed(report);
    EXPECT_FALSE(reader.state()) << report;
  }
}

}  // namespace
}  // namespace sshgate::test
