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

std::string text_of(const Step& step, const api::Answer& result) {
  return step.heading + '\n' + fleet::indented(result.text, "  ") +
         fleet::indented(result.error_text, "  stderr: ");
}

RecordingOptions recording_for(const Step& step, const std::string& host, const api::Answer& plan,
                               bool alone) {
  RecordingOptions options{.host = fmt::format("{}.step{}", host, step.number),
                           .may_stream = alone,
                           .for_folding = !alone};
  if (!alone) return options;
  options.add_to_progress = [step, plan](api::Answer& running) {
    running.fields["step"] = step.number;
    running.fields["steps"] = plan.fields.at("steps");
    running.text = plan.text + text_of(step, running);
    running.error_text.clear();
  };
  return options;
}

Result<api::Answer> run_audited(gate::Call& call, const Permit& permit, HostWork& work,
                                const Step& step, RecordingOptions recording) {
  if (call.stop().requested()) {
    return fail(ErrorCode::cancelled, "cancelled before it started",
                "submit the steps that are left");
  }
  json::object record{{"host", work.host()}, {"step", step.number}, {"command", step.command}};
  TRY(call.record("step", record));
  if (recording.may_stream && call.caller.origin.streams) call.front.note(step.heading);
  auto ran = work.run_step(call, permit, step.number - 1, std::move(recording), record);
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
  if (!streamed) plan.text += text_of(step, result);
  for (const auto& note : result.notes)
    plan.notes.push_back(fmt::format("step {}: {}", step.number, note));
  plan.altered = plan.altered || result.altered;
  if (flag_at(result.fields, "truncated")) plan.fields["truncated"] = true;
  plan.fields["exit_code"] = result.fields["exit_code"];
  if (result.fields.contains(fleet::kOutputDigest)) {
    auto digests = text_at(plan.fields, fleet::kOutputDigest);
    plan.fields[fleet::kOutputDigest] =
        digests.append(text_at(result.fields, fleet::kOutputDigest));
  }

  result.fields.erase(fleet::kOutputDigest);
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
    const auto ran =
        run_audited(call, permit, work, step, recording_for(step, work.host(), plan, alone));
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
