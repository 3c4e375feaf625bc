#include "ops/run/plan.hpp"

#include <fmt/format.h>

#include "base/utf8.hpp"
#include "ops/fleet/fold.hpp"

namespace sshgate::ops::run {
namespace {

struct Step {
  std::size_t number;   // From one.
  std::string command;  // Redacted.
  std::string heading;
};

Result<api::Answer> run_audited(gate::Call& call, const Permit& permit, HostWork& work,
                                const Step& step, bool alone) {
  if (call.stop().requested()) {
    return fail(ErrorCode::cancelled, "cancelled before it started",
                "submit the steps that are left");
  }
  json::object record{{"host", work.host()}, {"step", step.number}, {"command", step.command}};
  TRY(call.record("step", record));
  if (alone && call.caller.origin.streams) call.front.note(step.heading);
  auto ran = work.run_step(
      call, permit, step.number - 1,
      {.host = fmt::format("{}.step{}", work.host(), step.number), .may_stream = alone}, record);
  if (!ran && !ran.error().detail.empty()) record["detail"] = ran.error().detail;
  auto answer = ran ? *std::move(ran) : api::answer_from(ran.error());
  record["status"] = api::name_of(answer.status);
  if (const auto code = integer_at(answer.fields, "exit_code")) record["exit_code"] = *code;
  if (const auto recorded = call.record("step result", std::move(record)); !recorded) {
    answer.notes.push_back(recorded.error().cause);
  }
  return answer;
}

void add_step(const Step& step, api::Answer result, bool streamed, api::Answer& plan) {
  if (!streamed) {
    plan.text += step.heading + '\n' + fleet::indented(result.text, "  ") +
                 fleet::indented(result.error_text, "  stderr: ");
  }
  for (const auto& note : result.notes)
    plan.notes.push_back(fmt::format("step {}: {}", step.number, note));
  plan.altered = plan.altered || result.altered;
  if (flag_at(result.fields, "truncated")) plan.fields["truncated"] = true;
  plan.fields["exit_code"] = result.fields["exit_code"];

  result.fields.erase("host");
  result.notes.clear();
  json::object entry{{"step", step.number}, {"command", step.command}};
  for (const auto& field : api::public_json(result)) entry.emplace(field.key(), field.value());
  plan.fields["steps"].as_array().emplace_back(std::move(entry));
}

}  // namespace

api::Answer run_plan(gate::Call& call, const Permit& permit, HostWork& work, bool alone) {
  api::Answer plan{
      .fields = {{"host", work.host()}, {"exit_code", nullptr}, {"steps", json::array{}}}};
  const auto count = work.steps().size();
  for (std::size_t number = 1; number <= count; ++number) {
    Step step{number, call.settings->redaction.mask_command(work.steps()[number - 1]), {}};
    step.heading = fmt::format("step {} of {}: {}", number, count, printable(step.command));
    const auto ran = run_audited(call, permit, work, step, alone);
    const auto result = ran ? *ran : api::answer_from(ran.error());
    add_step(step, result, alone && call.caller.origin.streams, plan);
    if (result.status == api::Status::ok) continue;

    // These two promise that nothing ran, which holds only at the first step.
    const bool says_nothing_ran =
        result.status == api::Status::unreachable || result.status == api::Status::invalid;
    plan.status = says_nothing_ran && number > 1 ? api::Status::failed : result.status;
    plan.reason = fmt::format("step {} of {}: {}{}", number, count, result.reason,
                              number < count ? "; no later step ran" : "");
    plan.next = result.next.empty()
                    ? fmt::format("mend it, and submit the steps from {} on", number)
                    : result.next;
    break;
  }
  return plan;
}

}  // namespace sshgate::ops::run
