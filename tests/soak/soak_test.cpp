// Agents do everything at once while things go wrong. scripts/soak runs this for longer.

#include <unistd.h>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/os/process.hpp"
#include "base/text.hpp"
#include "soak/parts/crowd.hpp"
#include "soak/parts/faults.hpp"
#include "support/results.hpp"

namespace sshgate::soak {
namespace {

Duration duration_setting(const char* name, const char* fallback) {
  return test::must(parse_duration(os::environment_variable(name).value_or(fallback)));
}

// Ends what agents lost track of, as its lifetime or a later session would.
void calm_down(World& world, Crowd& crowd) {
  crowd.rest();
  world.relay.cut_after(std::int64_t{1} << 60U);
  const auto& gateway = world.gateway;
  gateway.call({"tunnel", "stop-all"});
  const auto open = gateway.json({"jobs"});
  for (const auto& job : array_at(open, "jobs")) {
    gateway.call({"wait", text_at(job.as_object(), "id"), "--wait=30s"});
  }
}

// Connections come and go with the load, so the daemon is measured once it has lost them all.
AtRest come_to_rest(World& world, Crowd& crowd, const std::optional<AtRest>& before) {
  calm_down(world, crowd);
  AtRest rest;
  std::ignore = test::eventually(
      [&] {
        rest = {};
        for (const auto& [pid, command] : other_processes()) {
          if (contains(command, "/sshgated ") || contains(command, "[listener]")) continue;
          ++(command.starts_with("sshd") && !contains(command, "sftp") ? rest.connections
                                                                       : rest.remote_processes);
        }
        return growth_between({}, rest).empty();
      },
      Duration{20'000});
  for (auto* server : {&world.near, &world.far}) {
    server->stop();
    server->start();
  }
  int steady = 0;
  std::ignore = test::eventually(
      [&] {
        const auto last = std::exchange(rest.daemon, usage_of(world.gateway.daemon_pid()));
        steady = last.descriptors == rest.daemon.descriptors ? steady + 1 : 0;
        return before ? growth_between(*before, rest).empty() : steady > 15;
      },
      Duration{30'000});
  return rest;
}

void expect_every_task_done(const Crowd& crowd, Crowd::Tally since, std::string_view when) {
  for (const auto& [task, counts] : crowd.tally()) {
    EXPECT_GT(counts[0], since[task][0]) << when << ", no agent could: " << task;
  }
}

// Spoils the real evidence in each way that matters, to show that no check is blind.
void expect_checks_to_notice(const Evidence& real) {
  const auto done = std::ranges::find(real.claims, Outcome::done, &Claim::told)->token;
  const std::pair<std::string, std::function<void(Evidence&)>> cases[] = {
      {"unaudited", [](Evidence& it) { it.marks["stranger"] = 1; }},
      {"repeated", [&](Evidence& it) { ++it.marks.at(done); }},
      {"falsely done", [&](Evidence& it) { it.marks.erase(done); }},
      {"falsely refused", [&](Evidence& it) { it.claims.push_back({done, Outcome::not_done}); }},
      {"damaged target", [](Evidence& it) { it.files.at(0).found = state_of(""); }},
      {"damaged settings",
       [](Evidence& it) { it.settings.at(0).resize(it.settings[0].find(kLastSettingsLine)); }},
      {"damaged vault", [](Evidence& it) { it.injected_secret.clear(); }},
      {"chain", [](Evidence& it) { it.audit_log.erase(0, it.audit_log.find('\n') + 1); }},
      {"leaked", [](Evidence& it) { it.output["an answer"] = kSudoSecret; }},
      {"grown memory",
       [](Evidence& it) { it.after.daemon.memory_kib = 2 * it.before.daemon.memory_kib + 9000; }},
      {"grown descriptors",
       [](Evidence& it) { it.after.daemon.descriptors = it.before.daemon.descriptors + 100; }},
      {"grown threads",
       [](Evidence& it) { it.after.daemon.threads = it.before.daemon.threads + 1; }},
      {"grown remote",
       [](Evidence& it) { it.after.remote_processes = 5 * it.after.connections + 1; }},
      {"left over", [](Evidence& it) { it.left_over.push_back({2, "sleep"}); }},
  };
  for (const auto& [name, spoil] : cases) {
    auto spoilt = real;
    spoil(spoilt);
    EXPECT_THAT(findings_in(spoilt), testing::Contains(testing::StartsWith(name)));
  }
}

void report(const Crowd::Tally& tasks, const Faults& faults, const Evidence& evidence) {
  std::vector<std::vector<std::string>> rows = {{"TASK", "DONE", "REFUSED", "UNSURE"}};
  for (const auto& [name, counts] : tasks) {
    rows.push_back({name});
    for (const int count : counts) rows.back().push_back(std::to_string(count));
  }
  fmt::print("{}", format_table(rows));
  for (const auto& [name, count] : faults.tally()) fmt::print("{}: {}\n", name, count);
  fmt::print("{} marks, {} files, {} audit records\n", evidence.marks.size(), evidence.files.size(),
             std::ranges::count(evidence.audit_log, '\n'));
  for (const auto& [daemon, connections, remote] : {evidence.before, evidence.after}) {
    fmt::print(
        "at rest: {} KiB, {} descriptors, {} threads; {} remote processes on {} connections\n",
        daemon.memory_kib, daemon.descriptors, daemon.threads, remote, connections);
  }
}

// Growth shows only in a daemon that lives on, so the last third has no kills.
void soak(Duration duration, std::uint64_t seed) {
  raise_loopback();
  World world;
  Faults faults{world, seed};
  std::optional<Crowd> crowd{std::in_place, world, seed, duration_setting("SOAK_PAUSE", "1500ms")};
  crowd->rest();
  expect_every_task_done(*crowd, {}, "before the faults");
  crowd->work();
  faults.inflict(duration * 2 / 3, true);
  calm_down(world, *crowd);
  // This also has the daemon open whatever it opens once.
  const auto so_far = crowd->tally();
  crowd->work();
  const auto before = come_to_rest(world, *crowd, std::nullopt);
  expect_every_task_done(*crowd, so_far, "after the faults");
  const int daemon = world.gateway.daemon_pid();
  crowd->work();
  faults.inflict(duration / 3, false);
  const auto after = come_to_rest(world, *crowd, before);
  EXPECT_EQ(world.gateway.daemon_pid(), daemon) << "the daemon ended by itself";
  for (const auto& accident : crowd->accidents()) ADD_FAILURE() << accident;
  const auto tasks = crowd->tally();
  crowd.reset();

  const auto evidence = world.gather(before, after);
  report(tasks, faults, evidence);
  for (const auto& finding : findings_in(evidence)) ADD_FAILURE() << finding;
  if (!testing::Test::HasFailure()) expect_checks_to_notice(evidence);
}

TEST(Soak, NothingIsLostRepeatedHiddenOrLeakedThroughFaults) {
  const auto duration = duration_setting("SOAK_DURATION", "9s");
  if (is_confined()) {
    soak(duration, parse_integer(os::environment_variable("SOAK_SEED").value_or("1")).value());
    return;
  }
  auto words = confining_words();
  if (words.empty()) GTEST_SKIP() << "it needs root or sudo, and the right to make namespaces";
  words.emplace_back("env");
  for (const std::string name : {"SOAK_DURATION", "SOAK_SEED", "SOAK_PAUSE", "SSHGATE_PROGRAMS"}) {
    if (const auto value = os::environment_variable(name)) words.push_back(name + '=' + *value);
  }
  words.insert(words.end(), {os::executable_path(), "--gtest_filter=Soak.*", "--gtest_brief=1"});
  const auto inner = test::Child{{.argv = words, .merge_streams = true}}.finish(
      duration + std::chrono::minutes{10});
  fmt::print("{}", inner.out);
  EXPECT_EQ(inner.exit_code, 0);
}

}  // namespace
}  // namespace sshgate::soak
