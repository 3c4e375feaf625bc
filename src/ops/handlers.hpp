// Which function carries out each operation of the registry.
//
// Each file NAME_ops.cpp in this folder defines `void bind_NAME(Handlers&)` in this namespace, and
// the build finds it. What a family needs besides goes into a folder of its own below this one.
#pragma once

#include <map>
#include <string_view>

#include "gate/call.hpp"

namespace sshgate::ops {

using Handlers = std::map<std::string_view, gate::Handler>;

[[nodiscard]] const Handlers& handlers();

}  // namespace sshgate::ops
