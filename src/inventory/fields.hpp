// Reads the keys of inventory.yaml into hosts and groups. Private to this folder.
#pragma once

#include <vector>

#include "inventory/inventory.hpp"
#include "yaml/node.hpp"

namespace sshgate::inventory {

// Each adds the keys that it does not know to `unknown`.

// The top-level settings, as a host that has nothing else.
[[nodiscard]] Result<Host> read_defaults(const yaml::Node& root, std::vector<Error>& unknown);

[[nodiscard]] Result<Host> read_host(const yaml::Node& entry, const Host& defaults,
                                     std::vector<Error>& unknown);

[[nodiscard]] Result<Group> read_group(const yaml::Node& entry, std::vector<Error>& unknown);

}  // namespace sshgate::inventory
