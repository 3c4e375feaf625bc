#include "api/parameters.hpp"

namespace sshgate::api {
namespace {

std::vector<Parameter> with_audit_filters(std::vector<Parameter> parameters) {
  parameters.insert(
      parameters.begin(),
      {{.name = "host", .help = "Only this host's"},
       {.name = "session", .help = "Only this session's"},
       {.name = "since", .type = ValueType::duration, .help = "Only the last 30m, 12h, 7d..."}});
  return parameters;
}

}  // namespace

void declare_audit(std::vector<Operation>& all) {
  const auto add = [&](Operation operation) {
    operation.group = HelpGroup::audit;
    operation.needs_no_settings = true;
    all.push_back(std::move(operation));
  };
  add({.name = "audit ls",
       .aliases = {"audit list"},
       .summary = "List the latest requests and how each ended",
       .details = "`started` means that no result is recorded: it is running, or the daemon died.",
       .parameters = with_audit_filters(
           {{.name = "status", .help = "Only those that ended so: ok, denied, failed..."},
            {.name = "limit",
             .type = ValueType::integer,
             .help = "How many (50)",
             .aliases = "-n"}}),
       .examples = {"sshgate audit ls --host web-1 --since 12h",
                    "sshgate audit ls --status denied"}});
  add({.name = "audit show",
       .summary = "Show every record of one request",
       .parameters = {id_parameter()},
       .examples = {"sshgate audit show r_8f3k2m0x4c"}});
  add({.name = "audit verify",
       .summary = "Check the hash chain",
       .details = "Exits 1 and names the first record that was edited, removed or moved.",
       .examples = {"sshgate audit verify"}});
  add({.name = "audit repair",
       .summary = "Back a broken log up and cut it at the break",
       .details = "Without --truncate-broken it only says what would go. The repair is recorded.",
       .parameters = {{.name = "truncate_broken",
                       .type = ValueType::flag,
                       .help = "Remove the first broken record and all after it"}},
       .examples = {"sshgate audit repair --truncate-broken"}});
  add({.name = "audit export",
       .summary = "Print the records as stored, one JSON object a line",
       .parameters = with_audit_filters({}),
       .examples = {"sshgate audit export --since 7d > week.jsonl"}});
}

}  // namespace sshgate::api
