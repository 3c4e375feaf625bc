// policy test, show and edit.

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "crypto/sha256.hpp"
#include "ops/handlers.hpp"
#include "ops/policy/listing.hpp"
#include "yaml/node.hpp"

namespace sshgate::ops {
namespace policies {
namespace {

api::Answer answer_with(const policy::Judgement& judgement, policy::Mode mode) {
  api::Answer answer{.fields = {{"verdict", name_of(judgement.verdict)},
                                {"mode", name_of(mode)},
                                {"only_reads", judgement.only_reads}},
                     .text = fmt::format("{}\n", name_of(judgement.verdict))};
  if (judgement.verdict != policy::Verdict::allow) {
    answer.fields["why"] = judgement.reason;
    answer.fields["advice"] = judgement.next_step;
    answer.text +=
        fmt::format("{}\nnext: {}\n", printable(judgement.reason), printable(judgement.next_step));
  }
  json::array parts;
  for (const policy::Part& part : judgement.parts) {
    parts.push_back(json::object{{"text", part.text},
                                 {"verdict", name_of(part.verdict)},
                                 {"rule", part.rule},
                                 {"reason", part.reason},
                                 {"effect", part.effect}});
    answer.text += fmt::format("  {:5}  {}\n         {}: {}\n", name_of(part.verdict),
                               printable(part.text), printable(part.rule), printable(part.reason));
    if (!part.effect.empty())
      answer.text += fmt::format("         effect: {}\n", printable(part.effect));
  }
  answer.fields["parts"] = std::move(parts);
  return answer;
}

Result<api::Answer> test_command(gate::Call& call) {
  gate::Target target;
  if (call.args.has("host"))
    target.host = TRY(call.settings->inventory.host(call.args.text("host")));
  policy::Command command{.text = call.args.text("command"),
                          .directory = call.args.text("directory")};
  if (call.args.flag("sudo")) {
    command.elevated_to =
        target.host == nullptr || target.host->sudo_user.empty() ? "root" : target.host->sudo_user;
  }
  const policy::HostFacts facts =
      target.host != nullptr ? gate::facts_of(*target.host) : policy::HostFacts{};
  return answer_with(call.judge(gate::RunCommand{&target, std::move(command)}),
                     call.settings->policy.mode_of(facts));
}

Result<api::Answer> show_policy(gate::Call& call) {
  return list_everything(call.settings->policy.book());
}

bool wants_another_try(gate::Call& call, const Error& error) {
  if (!call.caller.origin.has_terminal) return false;
  const auto reply = call.front.ask_line(
      fmt::format("{}\n{}\nEdit it again? [Y/n] ", error.cause, error.next_step));
  return reply && !to_lower(trim(*reply)).starts_with('n');
}

Result<> save_edit(gate::Call& call, const std::string& original, const std::string& edited) {
  const auto permit = TRY(call.admit(
      {.effects = {gate::ChangeSetting{"replaces policy.yaml with an edited text, SHA-256 " +
                                       crypto::sha256_hex(edited)}}}));
  return call.services.settings.edit_policy(
      permit, [&](const std::string& current) -> Result<std::string> {
        if (current == original) return edited;
        return fail(ErrorCode::failed, "policy.yaml changed while you were editing",
                    "bring that change into your draft");
      });
}

Result<api::Answer> edit_policy(gate::Call& call) {
  const std::string path = call.services.home.policy();
  const std::string original =
      os::stamp_of(path).exists ? TRY(os::read_file(path, yaml::kMaxFileBytes)) : "";
  const json::object question{
      {"text", original.empty() ? policy::Policy::starter_text() : original},
      {"name", "policy.yaml"},
      {"draft", call.args.text("draft")}};
  for (;;) {
    const json::object draft = TRY(call.front.ask("edit_draft", question)).fields;
    const std::string edited = text_at(draft, "text");
    Result<> saved = policy::Policy::parse(edited, "policy.yaml").map([](const policy::Policy&) {});
    if (trim(edited).empty())
      saved =
          fail(ErrorCode::invalid, "the draft is empty", "write `mode: locked` to deny everything");
    if (!saved && wants_another_try(call, saved.error())) continue;
    const bool changed = edited != original;
    if (saved && changed) saved = save_edit(call, original, edited);
    if (!saved) {
      return fail(saved.error().code, saved.error().cause + "; nothing was saved",
                  fmt::format("{}; go on with `sshgate policy edit --draft {}`",
                              saved.error().next_step, shell_quote(text_at(draft, "path"))));
    }
    TRY(call.front.ask("discard_draft", {}));
    return api::Answer{.fields = {{"changed", changed}},
                       .text = changed ? "saved policy.yaml\n" : "policy.yaml is unchanged\n"};
  }
}

}  // namespace
}  // namespace policies

void bind_policy(Handlers& handlers) {
  handlers["policy test"] = policies::test_command;
  handlers["policy show"] = policies::show_policy;
  handlers["policy edit"] = policies::edit_policy;
}

}  // namespace sshgate::ops
