#include "transfer/sftp/packet.hpp"

#include <algorithm>

namespace sshgate::transfer::sftp {
namespace {

constexpr std::size_t kLengthSize = 4;
constexpr std::size_t kHeaderSize = 5;  // Type and id.

void store_u32(char* place, std::uint32_t value) {
  for (unsigned i = 0; i < 4; ++i) place[i] = static_cast<char>(value >> (24 - 8 * i));
}

// How many bytes the packet at the start of `bytes` takes, as far as they tell.
Result<std::size_t> framed_size(std::string_view bytes) {
  if (bytes.size() < kLengthSize) return kLengthSize + kHeaderSize;
  const std::size_t length = Reader{bytes}.u32();
  if (length < kHeaderSize || length > kMaxPacket) return malformed("a packet of impossible size");
  return kLengthSize + length;
}

Result<> deliver(std::string_view framed, const Framer::Handler& handle) {
  Packet packet{.type = static_cast<Type>(framed[kLengthSize]),
                .body = Reader{framed.substr(kLengthSize + 1)}};
  packet.id = packet.body.u32();
  return handle(packet);
}

}  // namespace

Writer::Writer(std::string& out, Type type, std::uint32_t id) : out_(out), start_(out.size()) {
  u32(0);
  out_.push_back(static_cast<char>(type));
  u32(id);
}

Writer::~Writer() {
  store_u32(&out_[start_], static_cast<std::uint32_t>(out_.size() - start_ - kLengthSize));
}

Writer& Writer::u32(std::uint32_t value) {
  char bytes[4];
  store_u32(bytes, value);
  out_.append(bytes, sizeof bytes);
  return *this;
}

Writer& Writer::u64(std::uint64_t value) {
  return u32(static_cast<std::uint32_t>(value >> 32U)).u32(static_cast<std::uint32_t>(value));
}

Writer& Writer::text(std::string_view bytes) {
  u32(static_cast<std::uint32_t>(bytes.size()));
  out_.append(bytes);
  return *this;
}

std::string_view Reader::take(std::size_t size) {
  if (size > rest_.size()) {
    ok_ = false;
    rest_ = {};
    return {};
  }
  const auto taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

std::uint32_t Reader::u32() {
  std::uint32_t value = 0;
  for (const char byte : take(4)) value = (value << 8U) | static_cast<unsigned char>(byte);
  return value;
}

std::uint64_t Reader::u64() {
  const std::uint64_t high = u32();
  return (high << 32U) | u32();
}

std::string_view Reader::text() { return take(u32()); }

FileInfo Reader::attributes() {
  FileInfo info{.kind = FileKind::special};
  const auto present = u32();
  if ((present & kHasSize) != 0) info.size = u64();
  if ((present & kHasOwner) != 0) {
    info.uid = u32();
    info.gid = u32();
  }
  if ((present & kHasMode) != 0) {
    const auto mode = u32();
    info.kind = kind_of_mode(mode);
    info.mode = static_cast<std::uint16_t>(mode & 07777U);
  }
  if ((present & kHasTimes) != 0) {
    u32();  // Last access.
    info.modified = u32();
  }
  if ((present & kHasExtensions) != 0) {
    for (auto pairs = u32(); pairs > 0 && ok_; --pairs) {
      text();
      text();
    }
  }
  if (info.size >> 62U != 0) ok_ = false;  // So that sums of sizes and offsets cannot wrap.
  return info;
}

Failure malformed(std::string_view what) {
  return fail(ErrorCode::failed, "the host's SFTP server sent " + std::string{what},
              "ask the operator to check the host's SFTP server");
}

Result<> Framer::feed(std::string_view bytes, const Handler& handle) {
  while (!bytes.empty()) {
    if (partial_.empty()) {
      const auto size = TRY(framed_size(bytes));
      if (size <= bytes.size()) {
        TRY(deliver(bytes.substr(0, size), handle));
        bytes.remove_prefix(size);
        continue;
      }
    }
    const auto missing = TRY(framed_size(partial_)) - partial_.size();
    const auto taken = std::min(missing, bytes.size());
    partial_.append(bytes.substr(0, taken));
    bytes.remove_prefix(taken);
    const auto size = TRY(framed_size(partial_));
    if (size == partial_.size()) {
      TRY(deliver(partial_, handle));
      partial_.clear();
    }
  }
  return {};
}

}  // namespace sshgate::transfer::sftp
