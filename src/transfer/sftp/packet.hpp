// The wire format of SFTP version 3 (draft-ietf-secsh-filexfer-02).
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/file_tree.hpp"
#include "base/result.hpp"
#include "base/ssh_encoding.hpp"

namespace sshgate::transfer::sftp {

inline constexpr std::uint32_t kVersion = 3;
inline constexpr std::size_t kMaxPacket = 1024 * 1024;

enum class Type : std::uint8_t {
  init = 1,
  version = 2,
  open = 3,
  close = 4,
  read = 5,
  write = 6,
  lstat = 7,
  fstat = 8,
  setstat = 9,
  fsetstat = 10,
  opendir = 11,
  readdir = 12,
  remove = 13,
  mkdir = 14,
  rmdir = 15,
  realpath = 16,
  stat = 17,
  rename = 18,
  readlink = 19,
  status = 101,
  handle = 102,
  data = 103,
  name = 104,
  attrs = 105,
  extended = 200,
  extended_reply = 201,
};

// Values of a status reply.
inline constexpr std::uint32_t kOk = 0;
inline constexpr std::uint32_t kEndOfFile = 1;
inline constexpr std::uint32_t kNoSuchFile = 2;
inline constexpr std::uint32_t kPermissionDenied = 3;
inline constexpr std::uint32_t kFailure = 4;
inline constexpr std::uint32_t kUnsupported = 8;

// Flags of an open request.
inline constexpr std::uint32_t kOpenRead = 0x01;
inline constexpr std::uint32_t kOpenWrite = 0x02;
inline constexpr std::uint32_t kOpenCreate = 0x08;
inline constexpr std::uint32_t kOpenTruncate = 0x10;
inline constexpr std::uint32_t kOpenExclusive = 0x20;

// Which attributes follow.
inline constexpr std::uint32_t kHasSize = 0x01;
inline constexpr std::uint32_t kHasOwner = 0x02;
inline constexpr std::uint32_t kHasMode = 0x04;
inline constexpr std::uint32_t kHasTimes = 0x08;
inline constexpr std::uint32_t kHasExtensions = 0x80000000;

// Appends one packet to `out`; it is whole when the writer is destroyed.
class Writer : public PacketWriter {
 public:
  Writer(std::string& out, Type type, std::uint32_t id) : PacketWriter(out) {
    byte(static_cast<std::uint8_t>(type)).u32(id);
  }
};

class Reader : public PacketReader {
 public:
  Reader() = default;
  explicit Reader(std::string_view bytes) : PacketReader(bytes) {}

  // Nothing if they are cut short or impossible.
  std::optional<FileInfo> attributes();
};

struct Packet {
  Type type = Type::status;
  std::uint32_t id = 0;  // In a version packet, the version.
  Reader body;
};

[[nodiscard]] Failure malformed(std::string_view what);

// Cuts a byte stream into packets, which do not depend on how it was split.
class Framer {
 public:
  using Handler = std::function<Result<>(Packet&)>;

  // A packet's bytes are valid only during its call. After an error, close the stream.
  [[nodiscard]] Result<> feed(std::string_view bytes, const Handler& handle);

 private:
  std::string partial_;
};

}  // namespace sshgate::transfer::sftp
