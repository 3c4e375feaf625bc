// Parameters of the operations that take several hosts; ops/fleet applies them.
#pragma once

#include "api/parameters.hpp"

namespace sshgate::api {

inline Parameter target_parameter() {
  return host_parameter("Host, group, tag:NAME, or a comma list of those");
}

// `parameters`, and then those that set a fleet's pace.
inline std::vector<Parameter> with_fleet_parameters(std::vector<Parameter> parameters) {
  parameters.insert(
      parameters.end(),
      {{.name = "parallel", .type = ValueType::integer, .help = "Most hosts at once (128)"},
       {.name = "batch",
        .type = ValueType::integer,
        .help = "Take this many hosts, and let all of them end before the next"},
       {.name = "fail_fast",
        .type = ValueType::flag,
        .help = "Start no more hosts after a failure"}});
  return parameters;
}

}  // namespace sshgate::api
