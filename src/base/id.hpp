// Random identifiers.
#pragma once

#include <string>
#include <string_view>

namespace sshgate {

// Lower-case letters and digits from the system's random source, five bits each.
[[nodiscard]] std::string random_token(std::size_t length);

// "r_8f3k2m0x4c" for the prefix "r".
[[nodiscard]] std::string new_id(std::string_view prefix);

// Whether `text` could have come from new_id(prefix), and so is safe as a file name.
[[nodiscard]] bool is_id(std::string_view text, std::string_view prefix);

}  // namespace sshgate
