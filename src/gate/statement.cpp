#include "gate/statement.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "crypto/sha256.hpp"
#include "gate/auto_key.hpp"
#include "vault/vault.hpp"

namespace sshgate::gate {
namespace {

constexpr std::size_t kMostInputShown = std::size_t{64} << 10;
constexpr std::string_view kRuns = "runs";

// Keeps the first of each, in order.
class DistinctTexts {
 public:
  void add(const std::string& text) {
    if (!text.empty() && seen_.insert(text).second) texts_.push_back(text);
  }
  [[nodiscard]] const std::vector<std::string>& texts() const { return texts_; }

 private:
  std::set<std::string> seen_;
  std::vector<std::string> texts_;
};

std::string review_row(std::string_view label, std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  const std::string shown = printable_lines(text);
  const auto lines = split(shown, '\n');
  std::string row;
  for (const auto line : lines) {
    row +=
        fmt::format("  {:<9}{}{}\n", row.empty() ? label : "", lines.size() > 1 ? "| " : "", line);
  }
  return row;
}

// Exact values only: masking by shape would let a caller hide text from the approver.
std::string without_values(std::string text, const std::vector<std::string>& secrets) {
  constexpr std::size_t kShortestMasked = 4;
  for (const auto& secret : secrets) {
    const std::string shown = printable_lines(secret);
    if (shown.size() < kShortestMasked) continue;
    std::string masked;
    std::size_t from = 0;
    for (auto at = text.find(shown); at != std::string::npos; at = text.find(shown, from)) {
      masked.append(text, from, at - from).append(output::kRedacted);
      from = at + shown.size();
    }
    text = masked.append(text, from);
  }
  return text;
}

std::string describe_input(const std::string& input) {
  std::string text =
      fmt::format("{}, SHA-256 {}", format_size(input.size()), crypto::sha256_hex(input));
  if (input.size() > kMostInputShown) {
    text += fmt::format("; only the first {} is shown", format_size(kMostInputShown));
  }
  return input.empty() ? text : text + '\n' + input.substr(0, kMostInputShown);
}

}  // namespace

struct Statement::Describer {
  Rows operator()(const RunCommand& run) const {
    const auto& command = run.command;
    Rows rows = {{command.typed_into_program ? "types" : kRuns, command.text}};
    if (run.target != nullptr && run.target->route.is_local() &&
        !command.directory.starts_with('/')) {
      rows.push_back({"from", run.target->route.local_directory});
    }
    if (run.target != nullptr && facts_of(*run.target->host).powershell) {
      rows.push_back({"on", command.on_desktop ? "Windows, at the desktop" : "Windows"});
    }
    if (!command.directory.empty()) rows.push_back({"in", command.directory});
    if (!command.elevated_to.empty()) rows.push_back({"as", command.elevated_to});
    for (const auto& [name, value] : command.environment) {
      rows.push_back({"with", fmt::format("{}={}", name, value)});
    }
    for (const auto& name : command.secret_variables) rows.push_back({"secret", name});
    if (!command.plugin_command.empty()) rows.push_back({"plugin", command.plugin_command});
    return rows;
  }

  Rows operator()(const UseRemotePath& use) const {
    constexpr std::array<std::string_view, 3> kVerbs = {"lists", "reads", "writes"};
    Rows rows = {{kVerbs.at(static_cast<std::size_t>(use.access.use)),
                  use.access.path + (use.access.recursive ? " and all below it" : "")}};
    if (!use.access.elevated_to.empty()) rows.push_back({"as", use.access.elevated_to});
    return rows;
  }

  Rows operator()(const Probe& probe) const {
    if (probe.purpose.empty()) return {{"tests", "the connection"}};
    return {{"action", probe.purpose}};
  }

  Rows operator()(const UseHost& use) const { return {{"action", use.description}}; }
  Rows operator()(const ChangeSetting& change) const { return {{"setting", change.description}}; }

  Rows operator()(const UseLocalPath& use) const {
    return {{use.writes() ? "writes" : "reads",
             fmt::format("the local {}{}", use.path, use.recursive ? " and all below it" : "")}};
  }
};

const output::Redaction& redaction_of(const Call& call) {
  if (call.settings) return call.settings->redaction;
  static const output::Redaction kBuiltIn;
  return kBuiltIn;
}

Statement::Statement(const Call& call, const Intent& intent, const Ruling& ruling)
    : call_(call), intent_(intent), ruling_(ruling) {
  DistinctTexts hosts;
  DistinctTexts actions;
  for (const auto& [effect, judgement] : ruling.effects) {
    const auto& [label, text] = rows_.emplace_back(std::visit(Describer{}, *effect)).front();
    const bool speaks_for_itself = label == kRuns || label == "action" || label == "setting";
    actions.add(speaks_for_itself ? text : fmt::format("{} {}", label, text));
    if (const Target* target = target_of(*effect)) hosts.add(target->host->name);
  }
  hosts_ = hosts.texts();
  text_ = redaction_of(call).mask_command(join(actions.texts(), "\n"));
  if (actions.texts().size() > 1) {
    one_line_ = redaction_of(call).mask_command(join(actions.texts(), "; "));
  }
}

std::string Statement::summary() const {
  const std::string quoted = quote(one_line_.empty() ? text_ : one_line_);
  return quoted.substr(1, quoted.size() - 2);
}

json::object Statement::audit_fields() const {
  DistinctTexts context;
  DistinctTexts rules;
  json::object destinations;
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    const auto& [effect, judgement] = ruling_.effects[index];
    for (const auto& [label, text] : std::span{rows_[index]}.subspan(1)) {
      context.add(redaction_of(call_).mask_command(fmt::format("{} {}", label, text)));
    }
    for (const auto& part : judgement.parts) {
      if (part.verdict == ruling_.verdict) rules.add(part.rule);
    }
    if (const Target* target = target_of(*effect); target && !target->route.hops.empty()) {
      destinations[target->host->name] = ssh::destination_of(target->route);
    }
  }
  json::object fields = {{"hosts", to_array(hosts_)},
                         {"text", text_},
                         {"verdict", policy::name_of(ruling_.verdict)},
                         {"rules", to_array(rules.texts())}};
  if (!destinations.empty()) fields["destinations"] = std::move(destinations);
  if (!context.texts().empty()) fields["context"] = to_array(context.texts());
  if (intent_.uses_input && call_.input) fields["has_input"] = true;
  if (call_.args.has("reason")) {
    fields["agent_reason"] = redaction_of(call_).mask(call_.args.text("reason"));
  }
  for (const auto& [host, refusal] : ruling_.left_out) {
    if (!fields.contains("left_out")) fields["left_out"].emplace_object();
    fields["left_out"].get_object()[host] = redaction_of(call_).mask_command(refusal.cause);
  }
  return fields;
}

std::string Statement::identity(const std::optional<std::string>& input) const {
  // Arguments too, lest an operation's effects leave one out; but not those that only say how the
  // caller waits, or what the effects and the input's hash already state.
  std::map<std::string_view, std::string> arguments;
  for (const auto& argument : call_.args.values()) {
    arguments[argument.key()] = to_exact_json(argument.value());
  }
  for (const auto* name : {"reason", "wait", "host", "stdin", "input", "argument_vector"}) {
    arguments.erase(name);
  }
  json::array bound = {call_.caller.uid, call_.operation.name, intent_.details, intent_.fingerprint,
                       input ? crypto::sha256_hex(*input) : ""};
  for (const auto& [name, value] : arguments) bound.push_back(json::array{name, value});
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    json::array effect;
    if (const Target* target = target_of(*ruling_.effects[index].effect)) {
      effect = {target->host->name, ssh::destination_of(target->route)};
    }
    for (const auto& [label, text] : rows_[index]) effect.push_back(json::array{label, text});
    bound.push_back(std::move(effect));
  }
  return crypto::sha256_hex(to_exact_json(bound));
}

// Hosts on which the very same things happen share one block.
std::vector<std::pair<std::vector<const Target*>, Statement::Rows>> Statement::rows_by_hosts()
    const {
  std::vector<std::pair<const Target*, Rows>> by_host;
  std::map<std::string, std::size_t> host_index;
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    const auto& [effect, judgement] = ruling_.effects[index];
    const Target* target = target_of(*effect);
    const auto [slot, added] = host_index.emplace(target ? target->host->name : "", by_host.size());
    if (added) by_host.emplace_back(target, Rows{});
    Rows& rows = by_host[slot->second].second;
    rows.insert(rows.end(), rows_[index].begin(), rows_[index].end());
    if (!std::holds_alternative<RunCommand>(*effect)) continue;
    DistinctTexts effects;
    for (const auto& part : judgement.parts) effects.add(part.effect);
    if (!effects.texts().empty()) rows.push_back({"effects", join(effects.texts(), "; ")});
  }
  std::vector<std::pair<std::vector<const Target*>, Rows>> blocks;
  std::map<Rows, std::size_t> block_index;
  for (const auto& [target, rows] : by_host) {
    const auto [slot, added] = block_index.emplace(rows, blocks.size());
    if (added) blocks.emplace_back(std::vector<const Target*>{}, rows);
    if (target != nullptr) blocks[slot->second].first.push_back(target);
  }
  return blocks;
}

std::vector<std::string> Statement::hosts_given_a_key() const {
  DistinctTexts hosts;
  for (const auto& [effect, judgement] : ruling_.effects) {
    const Target* target = target_of(*effect);
    if (target != nullptr && !judgement.only_reads &&
        auto_key_of(call_, *target) != AutoKey::never) {
      hosts.add(target->host->name);
    }
  }
  return hosts.texts();
}

std::string Statement::review(Reader reader, const std::optional<std::string>& input) const {
  const bool for_operator = reader == Reader::operator_;
  const bool shows_addresses =
      for_operator || (call_.settings && call_.settings->policy.options().reveal_addresses);
  // The caller wrote the command and the input, so masking those would only hide them from the
  // approver. Details, such as a diff, come from the host.
  std::string review;
  for (const auto& [targets, rows] : rows_by_hosts()) {
    for (const Target* target : targets) {
      const std::string where = " (" + ssh::destination_of(target->route) + ")";
      review += review_row("host", target->host->name + (shows_addresses ? where : ""));
    }
    for (const auto& [label, text] : rows) review += review_row(label, text);
  }
  if (input) review += review_row("stdin", describe_input(*input));
  if (!intent_.details.empty()) {
    review += review_row(
        "details", for_operator ? intent_.details : redaction_of(call_).mask(intent_.details));
  }
  if (const auto hosts = hosts_given_a_key(); !hosts.empty()) {
    review += review_row("also", fmt::format("may install sshgate's key on {}, to log in with it "
                                             "in place of the password (auto_key)",
                                             join(hosts, ", ")));
  }
  for (const auto& sequel : intent_.sequels) review += review_row("later", sequel.description);
  for (const auto& [host, refusal] : ruling_.left_out) review += review_row("not on", host);
  if (!ruling_.why.cause.empty()) review += review_row("asks", ruling_.why.cause);
  if (call_.args.has("reason")) review += review_row("reason", call_.args.text("reason"));
  return without_values(std::move(review), *call_.services.vault.values());
}

}  // namespace sshgate::gate
