// `sshgate mcp`: serves one client on the standard streams.
#pragma once

#include "front/mcp/running_call.hpp"

namespace sshgate::mcp {

// Ends the process when the input ends. The daemon then sees this session's callers go.
[[noreturn]] void serve(Caller caller);

}  // namespace sshgate::mcp
