#include "gate/verdicts.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/os/links.hpp"
#include "base/utf8.hpp"
#include "gate/local_mode.hpp"

namespace sshgate::gate {
namespace {

using policy::Judgement;
using policy::Verdict;

Judgement judgement_of(policy::Part part, bool only_reads, std::string next_step) {
  Judgement judgement{.verdict = part.verdict, .only_reads = only_reads};
  if (part.verdict != Verdict::allow) {
    judgement.reason = fmt::format("{}: {} ({})", quote(part.text), part.reason, part.rule);
    judgement.next_step = std::move(next_step);
  }
  judgement.parts.push_back(std::move(part));
  return judgement;
}

struct EffectJudge {
  const Call& call;
  const inventory::Host* host;  // Null for `policy test` on no host in particular.

  [[nodiscard]] policy::HostFacts facts() const {
    return host == nullptr ? policy::HostFacts{} : facts_of(*host);
  }

  [[nodiscard]] Judgement with_opt_in(Judgement judgement, bool elevated) const {
    if (!(elevated || judgement.elevates) || host == nullptr || host->allow_sudo ||
        judgement.verdict == Verdict::deny) {
      return judgement;
    }
    judgement.verdict = Verdict::deny;
    judgement.reason = fmt::format("{} does not allow sudo or su (host:allow_sudo)", host->name);
    judgement.next_step = fmt::format(
        "work without it, or ask the operator to run `sshgate host update {} --allow-sudo`",
        host->name);
    return judgement;
  }

  [[nodiscard]] bool is_local() const {
    return host != nullptr && host->transport == inventory::Transport::local;
  }

  template <class Action>
  [[nodiscard]] Judgement by_policy(const Action& action) const {
    auto known = facts();
    known.lists_files = is_local();
    auto judgement =
        with_opt_in(call.settings->policy.judge(known, action), !action.elevated_to.empty());
    return is_local() ? for_this_machine(std::move(judgement), *call.places->find(call))
                      : judgement;
  }

  Judgement operator()(const RunCommand& run) const {
    if (!is_local() || run.command.directory.starts_with('~')) return by_policy(run.command);
    auto command = run.command;
    command.directory = os::absolute_path(command.directory.empty() ? "." : command.directory,
                                          call.caller.origin.directory, "");
    return by_policy(command);
  }

  Judgement operator()(const UseRemotePath& use) const { return by_policy(use.access); }

  Judgement operator()(const Probe& /*probe*/) const {
    return judgement_of({.text = "test the connection", .verdict = Verdict::allow, .rule = "probe"},
                        true, {});
  }

  Judgement operator()(const UseHost& use) const {
    const auto mode = call.settings->policy.mode_of(facts());
    policy::Part part{.text = use.description,
                      .rule = fmt::format("mode:{}", policy::name_of(mode)),
                      .reason = "it is not a read"};
    if (call.caller.is_operator) {
      part.verdict = Verdict::allow;
      part.rule = "operator";
    } else if (mode == policy::Mode::trusted && (use.always_ask || is_local())) {
      part = {use.description, Verdict::ask, "local:exposure", "it puts this machine at risk"};
    } else if (mode <= policy::Mode::ask) {
      part.verdict = mode == policy::Mode::ask ? Verdict::ask : Verdict::allow;
    }
    return judgement_of(std::move(part), false, "ask the operator to do it, or to change the mode");
  }

  Judgement operator()(UseLocalPath use) const {
    if (use.use == UseLocalPath::Use::discard && use.source != nullptr &&
        call.settings->policy.mode_of(facts_of(*use.source)) == policy::Mode::trusted) {
      use.use = UseLocalPath::Use::write;
    }
    return judgement_of(judge_local_path(*call.places->find(call), use), !use.writes(),
                        "use an ordinary file in the working directory");
  }

  Judgement operator()(const ChangeSetting& change) const {
    return judgement_of({.text = change.description,
                         .verdict = call.caller.is_operator ? Verdict::allow : Verdict::ask,
                         .rule = "operator",
                         .reason = "only the operator changes settings"},
                        false, {});
  }
};

void demand_plain_read(Judgement& judgement) {
  if (judgement.verdict == Verdict::deny) return;
  if (judgement.verdict == Verdict::allow && judgement.only_reads) return;
  judgement.reason = "only proven reads run this way" +
                     (judgement.reason.empty() ? std::string{} : "; " + judgement.reason);
  judgement.next_step = "use `run` (ssh_run) for it";
  judgement.verdict = Verdict::deny;
}

Error refusal_in(const Judgement& judgement) {
  return {.code = ErrorCode::denied, .cause = judgement.reason, .next_step = judgement.next_step};
}

void leave_denied_hosts_out(Ruling& ruling) {
  for (const auto& [effect, judgement] : ruling.effects) {
    const Target* target = target_of(*effect);
    if (target != nullptr && judgement.verdict == Verdict::deny) {
      ruling.left_out.emplace(target->host->name, refusal_in(judgement));
    }
  }
  const auto on_host = [&](bool left_out) {
    return [&ruling, left_out](const JudgedEffect& judged) {
      const Target* target = target_of(*judged.effect);
      return target != nullptr && ruling.left_out.contains(target->host->name) == left_out;
    };
  };
  if (std::ranges::any_of(ruling.effects, on_host(false))) {
    std::erase_if(ruling.effects, on_host(true));
  }
}

}  // namespace

const Target* target_of(const Effect& effect) {
  return std::visit(
      [](const auto& stated) -> const Target* {
        if constexpr (requires { stated.target; }) return stated.target;
        return nullptr;
      },
      effect);
}

Judgement judge_effect(const Call& call, const Effect& effect) {
  if (!call.settings && !std::holds_alternative<ChangeSetting>(effect)) {
    return {.verdict = Verdict::deny,
            .reason = "the settings cannot be read",
            .next_step = "`sshgate doctor` shows what to mend"};
  }
  const Target* target = target_of(effect);
  return std::visit(EffectJudge{call, target == nullptr ? nullptr : target->host}, effect);
}

Ruling judge_intent(const Call& call, const Intent& intent) {
  Ruling ruling;
  for (const auto& effect : intent.effects) {
    auto& judged = ruling.effects.emplace_back(JudgedEffect{&effect, judge_effect(call, effect)});
    if (intent.reads_only) demand_plain_read(judged.judgement);
  }
  if (intent.hosts_stand_alone) leave_denied_hosts_out(ruling);
  for (const auto& [effect, judgement] : ruling.effects) {
    ruling.may_change |= !judgement.only_reads;
    if (judgement.verdict <= ruling.verdict) continue;
    ruling.verdict = judgement.verdict;
    ruling.why = refusal_in(judgement);
  }
  return ruling;
}

}  // namespace sshgate::gate
