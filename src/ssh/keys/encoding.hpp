// Single fields in SSH's binary encoding, and the base64 that carries keys in files.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/ssh_encoding.hpp"

namespace sshgate::ssh {

[[nodiscard]] std::string uint32_field(std::size_t value);
[[nodiscard]] std::string string_field(std::string_view bytes);

[[nodiscard]] std::string to_base64(std::string_view bytes);
[[nodiscard]] std::optional<std::string> from_base64(std::string_view text);  // Skips line breaks.

[[nodiscard]] inline const unsigned char* as_bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

}  // namespace sshgate::ssh
