// Paths with their symbolic links resolved.
#pragma once

#include <string>
#include <string_view>

#include "base/os/fd.hpp"

namespace sshgate::os {

// Follows every link in an absolute path, dangling ones too. The rest need not exist.
[[nodiscard]] Result<std::string> resolve_links(const std::string& path);

// Opens what resolve_links returned, and fails if a link has appeared in it since.
[[nodiscard]] Result<Fd> open_resolved(const std::string& path, int flags);

// Whether `path` is `directory` or lies below it. Both are resolved.
[[nodiscard]] bool is_within(std::string_view path, std::string_view directory);

}  // namespace sshgate::os
