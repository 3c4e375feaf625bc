// Remembers that a password did not get in, since sending it again locks accounts.
#pragma once

#include <optional>
#include <string>

#include "base/os/fd.hpp"
#include "ssh/login/attempt.hpp"

namespace sshgate::ssh {

enum class Refusal {
  rejected,
  needs_code,  // The server took the password without a verdict, and asked for more.
  unanswered,  // The link failed or time ran out first. Remembered for a minute only.
};

// While one exists, other logins with the same Credentials::refusal_file wait: so parallel calls
// try a wrong password once between them.
class PasswordTurn {
 public:
  [[nodiscard]] static Result<PasswordTurn> take(const Attempt& attempt);

  // What happened to this very password before. Removing the file forgets it.
  [[nodiscard]] std::optional<Refusal> earlier_refusal() const;
  void remember(Refusal refusal) const;

 private:
  const Credentials* credentials_ = nullptr;
  os::Fd lock_;
};

}  // namespace sshgate::ssh
