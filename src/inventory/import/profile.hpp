// Reads one host of another tool. Their keys differ but never clash, so one reader serves all.
#pragma once

#include "inventory/import/imported.hpp"
#include "yaml/node.hpp"

namespace sshgate::inventory {

// The entry whose key is `name` but for letter case, '_' and '-'.
[[nodiscard]] yaml::Node entry_like(const yaml::Node& mapping, std::string_view name);

// With an empty `name` the profile gives its own. What is left out is added to `notes`.
[[nodiscard]] Result<ImportedHost> read_profile(const ImportSource& source,
                                                const yaml::Node& profile, std::string_view name,
                                                std::vector<std::string>& notes);

}  // namespace sshgate::inventory
