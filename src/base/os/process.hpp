// This process and its environment.
#pragma once

#include <optional>
#include <string>

namespace sshgate::os {

[[nodiscard]] std::optional<std::string> environment_variable(const std::string& name);
[[nodiscard]] std::string working_directory();
[[nodiscard]] std::string executable_path();
[[nodiscard]] std::string random_bytes(std::size_t size);

}  // namespace sshgate::os
