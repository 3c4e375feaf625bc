// Where hosts usually keep keys, passwords and tokens.
#pragma once

#include <string>

#include "policy/paths/pattern.hpp"

namespace sshgate::policy {

enum class Secrecy {
  none,
  tls_keys,  // A server's configuration tree, where nothing is secret but the keys that may be in
             // it.
  possible,  // A glob or a recursive read, in or above a usual place for secrets.
  certain,   // The path itself names a secret.
};

// Of the contents at `path`, and with `recursive` of all below it. Letter case is ignored.
[[nodiscard]] Secrecy secrecy_of(const PathPattern& path, bool recursive);

}  // namespace sshgate::policy
