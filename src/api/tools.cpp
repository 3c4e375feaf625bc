#include "api/tools.hpp"

#include <algorithm>

namespace sshgate::api {
namespace {

constexpr ToolArgument kToolTarget{"host", "Host, group, tag:NAME or comma list"};
constexpr ToolArgument kToolReason{"reason", "Why, for the approver"};
constexpr ToolArgument kToolWait{"wait", "Answer `running` after this long (30s)"};
constexpr ToolArgument kToolTimeout{"timeout", "Kill it after this long, e.g. 5m"};

std::vector<Tool> command_tools() {
  return {
      {.name = "ssh_hosts",
       .description = "List the hosts you may use, with tags, OS and policy mode.",
       .effect = ToolEffect::reads,
       .actions = {{"list", "hosts"}},
       .arguments = {{"group"}, {"tag"}}},
      {.name = "ssh_inspect",
       .description =
           "Run a shell line that only reads (ls, grep, ps, journalctl, docker logs...). "
           "Anything that policy can't prove to be a read is denied: use ssh_run.",
       .effect = ToolEffect::reads,
       .actions = {{"run", "inspect"}},
       .arguments = {kToolTarget, {"command"}, {"directory"}, kToolTimeout}},
      {.name = "ssh_run",
       .description = "Run a shell line on one host or many. Nothing carries over between calls. "
                      "A long command goes on under its id; long output is cut but searchable "
                      "(ssh_request). May need approval.",
       .actions = {{"run", "run"}},
       .arguments = {kToolTarget,
                     {"command"},
                     {"directory"},
                     {"input", "stdin"},
                     {"sudo"},
                     {"env", "K=V"},
                     {"secret", "K=NAME of a stored secret"},
                     {"batch", "Hosts at a time"},
                     {"fail_fast"},
                     kToolTimeout,
                     kToolWait,
                     kToolReason}},
      {.name = "ssh_request",
       .description = "Follow up a request by id. wait: until it ends, running it once approved. "
                      "output: search all its output. list: open requests.",
       .actions = {{"status", "status"}, {"wait", "wait"}, {"cancel", "cancel"}, {"list", "jobs"}},
       .arguments =
           {
               {"id"},
               {"wait", "How long (30s)"},
           }},
      {.name = "ssh_plan",
       .description = "Submit several commands for one approval. ssh_request wait then runs them "
                      "in order, stopping at a failure.",
       .actions = {{"submit", "plan submit"}},
       .arguments = {kToolTarget, {"commands"}, {"directory"}, {"sudo"}, kToolReason}},
  };
}

Tool setup_tool() {
  return {.name = "ssh_setup",
          .description =
              "Check set-up, or request a change that a person approves. use: set the "
              "default host. check_policy: the verdict on a command. Never send "
              "passwords.",
          .actions = {{"use", "use"},
                      {"daemon_status", "daemon status"},
                      {"add_host", "host add"},
                      {"update_host", "host update"},
                      {"remove_host", "host rm"}},
          .arguments = {{"host"}, {"addr"}, {"user"}, {"port"}, {"identity_file"}, {"tags"}}};
}

}  // namespace

const std::vector<Tool>& tools() {
  static const std::vector<Tool> kTools = [] {
    auto all = command_tools();
    all.push_back(setup_tool());
    return all;
  }();
  return kTools;
}

const Tool* find_tool(std::string_view name) {
  const auto found = std::ranges::find(tools(), name, &Tool::name);
  return found == tools().end() ? nullptr : &*found;
}

}  // namespace sshgate::api
