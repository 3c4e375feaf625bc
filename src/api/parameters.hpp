// Parameters that several operations share, and whose meaning the gate itself applies.
#pragma once

#include "api/operation.hpp"

namespace sshgate::api {

// Left out, it is the target that `use` set for the session.
inline Parameter host_parameter(std::string_view help = "Host name") {
  return {.name = "host", .help = help, .aliases = "-c,--connection", .positional = true};
}

inline Parameter id_parameter() {
  return {.name = "id", .help = "Request id", .positional = true, .required = true};
}

inline Parameter reason_parameter() {
  return {.name = "reason", .help = "Why, for the person who approves"};
}

inline Parameter wait_parameter() {
  return {.name = "wait",
          .type = ValueType::duration,
          .help = "Answer with an id after this long, and go on (30s for JSON and MCP)"};
}

// The front passes its standard input on, as Call::input.
inline Parameter stdin_parameter() {
  return {.name = "stdin",
          .type = ValueType::flag,
          .help = "Pass standard input on (-n: leave it unread)",
          .aliases = "-i,!-n",
          .terminal_only = true};
}

// The text arrives as Call::input too.
inline Parameter input_parameter() { return {.name = "input", .help = "Text for standard input"}; }

}  // namespace sshgate::api
