// Proves who we are to a server whose host key has been checked.
#pragma once

#include "ssh/establish.hpp"
#include "ssh/login/attempt.hpp"

namespace sshgate::ssh {

// Fills in the session's login_method and needed_a_code.
[[nodiscard]] Result<> authenticate(Attempt& attempt, Session& session);

}  // namespace sshgate::ssh
