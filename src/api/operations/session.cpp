#include "api/operation.hpp"

namespace sshgate::api {

void declare_session(std::vector<Operation>& all) {
  all.push_back({.name = "session new",
                 .group = HelpGroup::requests,
                 .access = Access::agent,
                 .summary = "Print a new session id, to group one task's requests",
                 .details = "Without --session or $SSHGATE_SESSION, a call's session is derived "
                            "from the agent or shell that made it.",
                 .examples = {"export SSHGATE_SESSION=$(sshgate session new)"},
                 .needs_no_settings = true});
  all.push_back({.name = "session ls",
                 .aliases = {"session list"},
                 .group = HelpGroup::requests,
                 .access = Access::agent,
                 .summary = "List recent sessions",
                 .examples = {"sshgate session ls"},
                 .needs_no_settings = true});
  all.push_back({.name = "session hold",
                 .access = Access::agent,
                 .summary = "Keep the session open until the caller goes",
                 .needs_no_settings = true,
                 .internal = true});
  all.push_back(
      {.name = "use",
       .group = HelpGroup::hosts,
       .access = Access::agent,
       .summary = "Set or show this session's target, for calls that name none",
       .parameters = {{.name = "host", .help = "Host, group, tag:NAME or list", .positional = true},
                      {.name = "clear", .type = ValueType::flag, .help = "Forget the target"}},
       .examples = {"sshgate use web-1"}});
}

}  // namespace sshgate::api
