#include "transfer/sftp/packet.hpp"

#include <algorithm>

namespace sshgate::transfer::sftp {
namespace {

constexpr std::size_t kLengthSize = 4;
constexpr std::size_t kHeaderSize = 5;  // Type and id.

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

std::optional<FileInfo> Reader::attributes() {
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
    for (auto pairs = u32(); pairs > 0 && ok(); --pairs) {
      text();
      text();
    }
  }
  // So that sums of sizes and offsets cannot wrap.
  if (!ok() || info.size >> 62U != 0) return std::nullopt;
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
