// Tells what a server's keyboard-interactive prompt asks for.
#pragma once

#include <string_view>

namespace sshgate::ssh {

enum class PromptKind {
  password,
  password_change,
  other,  // A one-time code, a choice: whatever only a person should answer.
};

[[nodiscard]] PromptKind kind_of_prompt(std::string_view prompt, bool echoed);

}  // namespace sshgate::ssh
