// SSH's integers and strings (RFC 4251, section 5).
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sshgate {

// Appends one packet to `out`, behind its length. It is whole when the writer is destroyed.
class PacketWriter {
 public:
  explicit PacketWriter(std::string& out) : out_(out), start_(out.size()) { u32(0); }
  PacketWriter(const PacketWriter&) = delete;
  PacketWriter& operator=(const PacketWriter&) = delete;
  ~PacketWriter();

  PacketWriter& byte(std::uint8_t value);
  PacketWriter& u32(std::uint32_t value);
  PacketWriter& u64(std::uint64_t value);
  PacketWriter& text(std::string_view bytes);

 private:
  std::string& out_;
  std::size_t start_;
};

// Past the end of its bytes it yields zeros and empty texts, and ok() turns false.
class PacketReader {
 public:
  explicit PacketReader(std::string_view bytes = {}) : rest_(bytes) {}

  std::uint8_t byte() { return static_cast<std::uint8_t>(integer(1)); }
  std::uint32_t u32() { return static_cast<std::uint32_t>(integer(4)); }
  std::uint64_t u64() { return integer(8); }
  std::string_view text() { return take(u32()); }

  [[nodiscard]] bool ok() const { return ok_; }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view take(std::size_t size);
  std::uint64_t integer(std::size_t size);

  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace sshgate
