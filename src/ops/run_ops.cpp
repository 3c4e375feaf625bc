// run, inspect and plan submit.
#include <fmt/format.h>

#include "base/utf8.hpp"
#include "ops/files/output_file.hpp"
#include "ops/files/precedence.hpp"
#include "ops/fleet/fan_out.hpp"
#include "ops/handlers.hpp"
#include "ops/jobs/detach.hpp"
#include "ops/run/plan.hpp"
#include "ops/run/served_port.hpp"

namespace sshgate::ops {
namespace run {
namespace {

enum class Verb { run, inspect, plan };

constexpr std::size_t kMostInputForFleet = std::size_t{64} << 20U;

gate::Intent intent_for(const gate::Call& call, const Order& order, const fleet::Fleet& fleet,
                        Verb verb) {
  gate::Intent intent{.uses_input = static_cast<bool>(call.input),
                      .reads_only = verb == Verb::inspect,
                      .hosts_stand_alone = !fleet.single};
  intent.deferred = verb == Verb::plan;
  auto& details = intent.details;
  for (const auto& [variable, name] : order.secrets) {
    details += fmt::format("sets {} from the secret {}\n", printable(variable), printable(name));
  }
  if (order.settings.login_shell) details += "reads the user's profile first\n";
  if (call.args.flag("su")) details += "elevates with su\n";
  if (!fleet.single && call.args.has("batch"))
    details += fmt::format("in batches of {}\n", fleet.batch);
  if (!fleet.single && call.args.has("parallel"))
    details += fmt::format("at most {} at once\n", fleet.parallel);
  if (!fleet.single && fleet.fail_fast) details += "starts no more hosts after a failure\n";
  if (const auto timeout = order.settings.timeout) {
    details += fmt::format("is stopped after {}\n", format_duration(*timeout));
  }
  return intent;
}

Result<api::Answer> work_on(gate::Call& call, const Permit& permit, HostWork& work, Verb verb,
                            bool alone, json::object& record) {
  if (verb == Verb::plan) return run_plan(call, permit, work, alone);
  return work.run_step(call, permit, 0,
                       {.host = work.host(), .may_stream = alone, .for_folding = !alone}, record);
}

template <Verb verb>
Result<api::Answer> handle(gate::Call& call) {
  const auto precedence = files::right_of_way(call.services).claim();
  const auto order = TRY(take_order(call));
  auto fleet = TRY(fleet::resolve(call));
  auto intent = intent_for(call, order, fleet, verb);
  if (call.args.flag("detach")) {
    TRY(jobs::check_detachable(call, fleet.single ? fleet.members.front().host : nullptr));
    intent.details += "goes on by itself, detached\n";
  }
  std::vector<std::optional<HostWork>> works(fleet.members.size());
  for (std::size_t index = 0; index < works.size(); ++index) {
    auto& target = fleet.members[index].target;
    if (!target) continue;
    if (auto work = HostWork::prepare(call, order, *target)) {
      works[index].emplace(*std::move(work)).declare(intent);
    } else {
      target = fail(std::move(work).error());
    }
  }
  TRY(fleet::require_a_target(fleet));
  if (call.args.has("output") && (!fleet.single || call.args.flag("pty"))) {
    return fail(ErrorCode::invalid,
                "--output takes the exact bytes of one host, and a terminal mixes stderr in",
                "name one host, and leave --pty out");
  }
  const auto output = TRY(files::OutputFile::prepare(call, fleet, intent));
  auto served_port = TRY(ServedPort::prepare(call, fleet, intent));
  const auto permit = TRY(call.admit(intent));
  if (served_port) TRY(served_port->open(call, permit));
  if (output) {
    TRY(output->open());
    works.front()->divert_output([&](std::string_view bytes) { output->write(bytes); });
  }

  if (fleet.single) {
    json::object record;
    works.front()->set_input({}, call.input.get());
    auto answer = work_on(call, permit, *works.front(), verb, true, record);
    for (const auto& field : record) call.job->add_to_record(field.key(), field.value());
    if (output && answer) output->finish(*answer);
    if (served_port) served_port->finish(call, answer);
    return answer;
  }
  std::string input;
  if (call.input)
    input = TRY(os::read_all(call.input.get(), kMostInputForFleet, "input for several hosts",
                             call.stop().fd()));
  return fleet::fan_out(call, permit, fleet, [&](std::size_t index, json::object& record) {
    works[index]->set_input(input, -1);
    return work_on(call, permit, *works[index], verb, false, record);
  });
}

}  // namespace
}  // namespace run

void bind_run(Handlers& handlers) {
  handlers["run"] = run::handle<run::Verb::run>;
  handlers["inspect"] = run::handle<run::Verb::inspect>;
  handlers["plan submit"] = run::handle<run::Verb::plan>;
}

}  // namespace sshgate::ops
