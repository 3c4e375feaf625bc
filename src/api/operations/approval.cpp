#include "api/parameters.hpp"

namespace sshgate::api {
namespace {

Parameter approval_scope(std::string_view name, std::string_view help) {
  return {.name = name, .type = ValueType::flag, .help = help};
}

void declare_operator_decisions(std::vector<Operation>& all) {
  all.push_back({.name = "approvals",
                 .aliases = {"approval ls"},
                 .group = HelpGroup::policy,
                 .summary = "Show what waits for approval: host, exact text, reason and effects",
                 .parameters = {{.name = "id", .help = "Only this request", .positional = true}},
                 .examples = {"sshgate approvals"},
                 .needs_no_settings = true});
  all.push_back(
      {.name = "approve",
       .aliases = {"approval grant"},
       .group = HelpGroup::policy,
       .summary = "Approve a request",
       .details = "The agent then runs it with `wait`, or by repeating its call. A grant covers "
                  "only the very same request: same host, text, directory, environment and input.",
       .parameters = {id_parameter(), approval_scope("once", "This one time (the default)"),
                      approval_scope("session", "Also grant it to this session, for 12 hours"),
                      approval_scope("host", "Also grant it to every session, until removed")},
       .examples = {"sshgate approve r_8f3k2m0x4c", "sshgate approve r_8f3k2m0x4c --session"}});
  all.push_back(
      {.name = "deny",
       .aliases = {"approval deny"},
       .group = HelpGroup::policy,
       .summary = "Refuse a request",
       .parameters = {id_parameter(),
                      {.name = "reason", .help = "Why; the agent sees it", .positional = true}},
       .examples = {"sshgate deny r_8f3k2m0x4c --reason 'not during the sale'"},
       .needs_no_settings = true});
  all.push_back({.name = "grants ls",
                 .aliases = {"grants list"},
                 .group = HelpGroup::policy,
                 .summary = "List standing approvals",
                 .examples = {"sshgate grants ls"},
                 .needs_no_settings = true});
  all.push_back(
      {.name = "grants rm",
       .group = HelpGroup::policy,
       .summary = "Remove a standing approval",
       .parameters = {{.name = "id", .help = "Grant id", .positional = true, .required = true}},
       .examples = {"sshgate grants rm g_2m0x4c8f3k"},
       .needs_no_settings = true});
}

}  // namespace

void declare_approval(std::vector<Operation>& all) {
  declare_operator_decisions(all);
  all.push_back({.name = "approval status",
                 .group = HelpGroup::requests,
                 .access = Access::agent,
                 .summary = "Show whether a request was approved; never runs it",
                 .details = "Exits 0 if approved, 6 if denied and 7 while pending.",
                 .parameters = {id_parameter()},
                 .examples = {"sshgate approval status r_8f3k2m0x4c"},
                 .needs_no_settings = true});
  Parameter patience = wait_parameter();
  patience.aliases = "-t,--timeout";
  patience.help = "Give up after this long (30s for JSON and MCP)";
  all.push_back({.name = "approval wait",
                 .group = HelpGroup::requests,
                 .access = Access::agent,
                 .summary = "Wait for the operator's decision; never runs the request",
                 .parameters = {id_parameter(), patience},
                 .examples = {"sshgate approval wait r_8f3k2m0x4c --wait 10m"},
                 .needs_no_settings = true});
  all.push_back({.name = "approval review",
                 .access = Access::agent,
                 .summary = "What the MCP client should show its user, as the field `review`",
                 .parameters = {id_parameter()},
                 .internal = true});
  all.push_back({.name = "approval answer",
                 .access = Access::agent,
                 .summary = "Record what the MCP client's user decided",
                 .parameters = {id_parameter(),
                                {.name = "decision",
                                 .help = "What the person chose",
                                 .required = true,
                                 .choices = {"once", "session", "deny"}},
                                {.name = "reason", .help = "Why it was denied"}},
                 .internal = true});
}

}  // namespace sshgate::api
