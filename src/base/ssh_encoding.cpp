#include "base/ssh_encoding.hpp"

namespace sshgate {

PacketWriter::~PacketWriter() {
  auto size = out_.size() - start_ - 4;
  for (std::size_t place = 4; place-- > 0; size >>= 8U) {
    out_[start_ + place] = static_cast<char>(size);
  }
}

PacketWriter& PacketWriter::byte(std::uint8_t value) {
  out_ += static_cast<char>(value);
  return *this;
}

PacketWriter& PacketWriter::u32(std::uint32_t value) {
  for (const unsigned shift : {24U, 16U, 8U, 0U}) byte(static_cast<std::uint8_t>(value >> shift));
  return *this;
}

PacketWriter& PacketWriter::u64(std::uint64_t value) {
  return u32(static_cast<std::uint32_t>(value >> 32U)).u32(static_cast<std::uint32_t>(value));
}

PacketWriter& PacketWriter::text(std::string_view bytes) {
  u32(static_cast<std::uint32_t>(bytes.size()));
  out_ += bytes;
  return *this;
}

std::string_view PacketReader::take(std::size_t size) {
  if (size > rest_.size()) ok_ = false;
  if (!ok_) return rest_ = {};
  const auto taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

std::uint64_t PacketReader::integer(std::size_t size) {
  std::uint64_t value = 0;
  for (const char part : take(size)) value = value << 8U | static_cast<unsigned char>(part);
  return value;
}

}  // namespace sshgate
