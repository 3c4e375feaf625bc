// SSH's binary encoding (RFC 4251, section 5), and the base64 that carries it in files.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sshgate::ssh {

// Reading past the end yields zero or nothing, and ok() is false from then on.
// The views point into the bytes given.
class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view bytes(std::size_t size);
  std::uint8_t byte() { return static_cast<std::uint8_t>(number(1)); }
  std::uint32_t uint32() { return static_cast<std::uint32_t>(number(4)); }
  std::uint64_t uint64() { return number(8); }
  std::string_view string() { return bytes(uint32()); }

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool ok() const { return ok_; }

 private:
  std::uint64_t number(std::size_t size);

  std::string_view rest_;
  bool ok_ = true;
};

[[nodiscard]] std::string uint32_field(std::size_t value);
[[nodiscard]] std::string string_field(std::string_view bytes);

[[nodiscard]] std::string to_base64(std::string_view bytes);
[[nodiscard]] std::optional<std::string> from_base64(std::string_view text);  // Skips line breaks.

[[nodiscard]] inline const unsigned char* as_bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

}  // namespace sshgate::ssh
