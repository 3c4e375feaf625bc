#include "api/parameters.hpp"

namespace sshgate::api {

void declare_output(std::vector<Operation>& all) {
  all.push_back(
      {.name = "output",
       .group = HelpGroup::requests,
       .access = Access::agent,
       .summary = "Read or search a request's whole output, also while it runs",
       .details = "--lines applies first, then --grep, then --tail, to each stream by itself. "
                  "Matches are numbered, and with several hosts each line names its own. JSON and "
                  "MCP answers hold 16 KiB a stream, and say where to go on.\n\n"
                  "The result has stdout, stderr, lines (how many are shown) and truncated.",
       .parameters =
           {id_parameter(),
            {.name = "grep", .help = "Only lines that match this RE2 pattern; (?i) ignores case"},
            {.name = "lines", .help = "Only lines A:B, counted from 1; either may be left out"},
            {.name = "tail", .type = ValueType::integer, .help = "Only the last N lines"},
            {.name = "offset",
             .type = ValueType::integer,
             .help = "Instead, the bytes from this one on: for a very long line"},
            {.name = "host", .help = "Only this host's"},
            {.name = "stream", .help = "Only this stream", .choices = {"stdout", "stderr"}}},
       .examples = {"sshgate output r_8f3k2m0x4c --grep '(?i)error|fatal'",
                    "sshgate output r_8f3k2m0x4c --lines 1200:1260"}});
}

}  // namespace sshgate::api
