// From the options of `host add` and `host update` to the keys of a host's entry.
#pragma once

#include "gate/call.hpp"

namespace sshgate::ops::hosts {

// The keys to write, checked; null for one to remove. A relative key path is made absolute in the
// call's arguments too, so that an approved request means the same from any directory.
[[nodiscard]] Result<json::object> keys_from_options(gate::Call& call);

// addr "10.0.0.11", tags ["web"], no jump. Quoted, so that no value can pose as another key.
[[nodiscard]] std::string describe_keys(const json::object& keys);

}  // namespace sshgate::ops::hosts
