// Translates between tools and operations: schemas, arguments and answers. No I/O.
#pragma once

#include <string>

#include "api/answer.hpp"
#include "api/tools.hpp"

namespace sshgate::mcp {

// The tool's entry in tools/list.
[[nodiscard]] json::object describe_tool(const api::Tool& tool);

struct OperationCall {
  std::string operation;
  json::object arguments;
};

// An error says how to mend the call.
[[nodiscard]] Result<OperationCall> resolve_call(const api::Tool& tool, json::object arguments);

// The result of tools/call: one complete text, since clients differ on what else a model sees.
[[nodiscard]] json::object tool_result(const api::Answer& answer);

}  // namespace sshgate::mcp
