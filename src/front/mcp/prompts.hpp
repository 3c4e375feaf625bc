// What the server tells a model: its instructions, and prompts for common tasks.
#pragma once

#include <string_view>

#include "base/json.hpp"

namespace sshgate::mcp {

[[nodiscard]] std::string_view server_instructions();
[[nodiscard]] json::array list_prompts();

// The result of prompts/get.
[[nodiscard]] Result<json::object> get_prompt(std::string_view name, const json::object& arguments);

}  // namespace sshgate::mcp
