#include "api/operation.hpp"

namespace sshgate::api {

void declare_daemon(std::vector<Operation>& all) {
  all.push_back({.name = "daemon status",
                 .group = HelpGroup::setup,
                 .access = Access::agent,
                 .summary = "Show whether the daemon runs, and what it holds open",
                 .examples = {"sshgate daemon status"},
                 .needs_no_settings = true,
                 .starts_no_daemon = true});
  all.push_back({.name = "daemon stop",
                 .aliases = {"stop-daemon"},
                 .group = HelpGroup::setup,
                 .summary = "Stop the daemon and close its connections, shells and tunnels",
                 .details = "The next call starts it again. Pending requests and grants are kept.",
                 .parameters = {{.name = "force",
                                 .type = ValueType::flag,
                                 .help = "Cancel running requests instead of refusing to stop"}},
                 .examples = {"sshgate daemon stop"},
                 .needs_no_settings = true,
                 .starts_no_daemon = true,
                 .ends_daemon = true});
}

}  // namespace sshgate::api
