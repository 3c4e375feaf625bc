// What names, addresses and users may look like. They reach argument vectors, ProxyCommand lines
// and file names, so nothing passes that could be read there as an option, a command or a path.
#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

namespace sshgate::inventory {

// Each gives the text in its usual form. An error's cause continues a sentence that began with
// the field's name, and does not quote the text.
using Syntax = Result<std::string> (*)(std::string_view text);

[[nodiscard]] Result<std::string> as_name(std::string_view text);  // Of a host, group or secret.
[[nodiscard]] Result<std::string> as_tag(std::string_view text);
[[nodiscard]] Result<std::string> as_address(std::string_view text);
[[nodiscard]] Result<std::string> as_alias(std::string_view text);
[[nodiscard]] Result<std::string> as_user(std::string_view text);
[[nodiscard]] Result<std::string> as_socks_url(std::string_view text);
[[nodiscard]] Result<std::string> as_os(std::string_view text);
[[nodiscard]] Result<std::string> as_line(std::string_view text);

// The nearest text that as_name accepts: "Target Machine" becomes "Target-Machine".
[[nodiscard]] std::string name_from(std::string_view text);

}  // namespace sshgate::inventory
