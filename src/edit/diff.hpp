// Unified diffs.
#pragma once

#include <string>
#include <string_view>

namespace sshgate::edit {

// As `diff -u` prints it and `patch` reads it; empty if the texts are equal. Past a few thousand
// moved lines it is still right, but no longer the shortest.
[[nodiscard]] std::string unified_diff(std::string_view path, std::string_view before,
                                       std::string_view after);

}  // namespace sshgate::edit
