// The patterns that ssh_config and known_hosts share.
#pragma once

#include <string_view>
#include <vector>

namespace sshgate::ssh {

// `*` and `?` are the only wildcards. Letter case counts.
[[nodiscard]] bool matches_wildcard(std::string_view pattern, std::string_view text);

// One of them matches, and none that starts with `!` does.
[[nodiscard]] bool matches_patterns(const std::vector<std::string_view>& patterns,
                                    std::string_view text);

}  // namespace sshgate::ssh
