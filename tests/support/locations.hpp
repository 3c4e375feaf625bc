// Where tests find the checkout and what was built from it.
#pragma once

#include <string>

namespace sshgate::test {

[[nodiscard]] std::string source_path(const std::string& relative);
[[nodiscard]] std::string program_path(const std::string& name);

}  // namespace sshgate::test
