// Reads the keys of inventory.yaml into hosts and groups. Private to this folder.
#pragma once

#include <vector>

#include "inventory/inventory.hpp"
#include "inventory/syntax.hpp"
#include "yaml/node.hpp"

namespace sshgate::inventory {

// `text`, which came from `node`, in its usual form; or an error at that place.
[[nodiscard]] Result<std::string> in_syntax(const yaml::Node& node, std::string_view text,
                                            Syntax syntax);

// Each adds the keys that it does not know to `unknown`.

// The top-level settings, as a host that has nothing else.
[[nodiscard]] Result<Host> read_defaults(const yaml::Node& root, std::vector<Error>& unknown);

[[nodiscard]] Result<Host> read_host(const yaml::Node& entry, const Host& defaults,
                                     std::vector<Error>& unknown);

[[nodiscard]] Result<Group> read_group(const yaml::Node& entry, std::vector<Error>& unknown);

}  // namespace sshgate::inventory
