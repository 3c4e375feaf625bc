#include <algorithm>

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "ops/hosts/changes.hpp"
#include "ops/onboarding/import_plan.hpp"
#include "ops/onboarding/verbs.hpp"

namespace sshgate::ops::onboarding {
namespace {

using inventory::Tool;

// Nothing if there is no such file.
Result<std::optional<std::string>> read_callers_file(gate::Call& call, const std::string& path) {
  const auto file = call.front.open_for_reading(TRY(call.front.resolve_path(path)));
  if (file) return TRY(os::read_all(file->get(), yaml::kMaxFileBytes, printable(path)));
  if (file.error().code == ErrorCode::not_found) return std::nullopt;
  return fail(file.error());
}

std::string path_for(gate::Call& call, const inventory::ToolInfo& tool) {
  std::string path = call.args.text("file");
  if (path.empty() && tool.tool == Tool::agent_ssh_cli) {
    path = call.front.environment_variable("AGENT_SSH_CONFIG").value_or("");
  }
  if (path.empty() && tool.tool == Tool::agentssh) {
    path = call.front.environment_variable("AGENTSSH_HOME").value_or("");
    if (!path.empty()) path += "/inventory.yaml";
  }
  return os::absolute_path(path.empty() ? tool.usual_file : path, call.caller.origin.directory,
                           call.caller.origin.user_home);
}

// False if the tool has no file.
Result<bool> add_tool(gate::Call& call, const inventory::ToolInfo& tool, ImportPlan& plan) {
  inventory::ImportSource source{.tool = tool.tool, .path = path_for(call, tool)};
  source.variable = [&](std::string_view name) { return call.front.environment_variable(name); };
  auto text = TRY(read_callers_file(call, source.path));
  if (!text && call.args.has("tool")) {
    return fail(ErrorCode::invalid, "there is no file " + printable(source.path),
                fmt::format("name the file: `sshgate import {} FILE`", tool.name));
  }
  if (!text) return false;
  source.text = std::move(*text);
  const std::string directory = os::parent_of(source.path);
  if (tool.tool == Tool::agentssh) {
    source.policy_text = TRY(read_callers_file(call, directory + "/policy.yaml"));
  }
  auto imported = TRY(inventory::read_import(source));
  if (imported.hosts.empty()) {
    std::string fault = printable(source.path) + " holds no host in this tool's format";
    if (call.args.has("tool"))
      return fail(ErrorCode::invalid, fault, "check the tool and the file");
    imported.notes.push_back(std::move(fault));
  }
  if (tool.tool == Tool::agentssh && TRY(read_callers_file(call, directory + "/secrets.enc"))) {
    imported.notes.emplace_back(
        "its secrets.enc cannot be read: run `sshgate secret set HOST` for "
        "each host that `agentssh secret ls` lists");
  }
  plan.add(tool.name, imported);
  return true;
}

api::Answer report_of(const ImportPlan& plan, std::string_view verb) {
  api::Answer answer{.notes = plan.notes};
  json::array hosts;
  for (const Arrival& host : plan.arrivals) {
    hosts.push_back(json::object{{"name", host.name},
                                 {"tool", host.tool},
                                 {"rules", host.rules.size()},
                                 {"lost_rules", to_array(host.lost_rules)},
                                 {"secrets_to_set", to_array(host.secrets_to_set)}});
    answer.text +=
        fmt::format("{} {} from {}{}\n", verb, host.name, host.tool,
                    host.rules.empty() ? "" : fmt::format(" (rules: {})", host.rules.size()));
    for (const auto& rule : host.lost_rules)
      answer.text += "  locked, allowing nothing: " + rule + '\n';
    for (const auto& command : host.secrets_to_set) answer.text += "  set again: " + command + '\n';
  }
  for (const auto& name : plan.already_here) {
    answer.text += fmt::format("left {} as it is here, with its own settings and rules\n", name);
  }
  answer.fields["hosts"] = std::move(hosts);
  answer.fields["already_here"] = to_array(plan.already_here);
  return answer;
}

// Rules go first and hosts last, so that no host is ever there without its rules.
Result<> carry_out(gate::Call& call, const ImportPlan& plan, const hosts::InventoryChange& change) {
  std::vector<std::string> names;
  names.reserve(plan.arrivals.size());
  for (const Arrival& host : plan.arrivals) names.push_back(host.name);
  if (!plan.secrets.empty()) TRY(call.services.vault.check_writable());
  const auto permit = TRY(hosts::admit_change(call, "imports the hosts " + join(names, ", ")));
  TRY(call.services.settings.edit_policy(
      permit, [&](const std::string& text) { return plan.write_policy(text); }));
  for (const auto& name : names) TRY(hosts::drop_stale_secrets(call, permit, name));
  TRY(call.services.vault.set(permit, plan.secrets));
  return hosts::save_change(call, permit, change);
}

}  // namespace

Result<api::Answer> import_hosts(gate::Call& call) {
  if (call.args.has("file") && !call.args.has("tool")) {
    return fail(ErrorCode::invalid, "it is not clear whose file that is",
                "name the tool before it");
  }
  const auto policy = TRY(os::read_file(call.services.home.policy(), yaml::kMaxFileBytes));
  ImportPlan plan{call.settings->inventory, TRY(yaml::Node::parse(policy, "policy.yaml"))};
  bool found = false;
  for (const auto& tool : inventory::kTools) {
    if (call.args.has("tool") && call.args.text("tool") != tool.name) continue;
    if (TRY(add_tool(call, tool, plan))) found = true;
  }
  if (!found) {
    return fail(ErrorCode::invalid, "no other tool's configuration is in its usual place",
                "name it with `sshgate import TOOL FILE`, or try `sshgate host discover`");
  }
  const hosts::InventoryChange change = std::bind_front(&ImportPlan::write_inventory, &plan);
  TRY(hosts::try_change(call, change));
  if (call.args.flag("dry_run")) return report_of(plan, "would import");
  if (!plan.arrivals.empty()) TRY(carry_out(call, plan, change));
  auto answer = report_of(plan, "imported");
  if (!plan.secrets.empty()) {
    answer.notes.emplace_back("passwords are now in the vault, and still in the other tool's file");
  }
  return answer;
}

}  // namespace sshgate::ops::onboarding
