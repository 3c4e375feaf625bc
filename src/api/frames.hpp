// The framing between a front and the daemon. One connection carries one call:
//
//   front:  request, then a reply to each question, and cancel at any time
//   daemon: accepted, then any of out, err, note, progress and question, then answer
//
// Nothing starts before `accepted`, so a connection that ends without it may be tried again.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace sshgate::api {

inline constexpr std::int64_t kProtocolVersion = 1;
inline constexpr std::size_t kMaxFrameBytes = std::size_t{256} << 20;
inline constexpr std::size_t kFrameHeaderBytes = 5;

enum class FrameType : char {
  request = 'R',   // JSON, with the caller's stdin if it is passed on.
  reply = 'Y',     // JSON, with any descriptors.
  cancel = 'C',    // Empty.
  accepted = 'K',  // Empty.
  out = 'O',       // Bytes.
  err = 'E',       // Bytes.
  note = 'N',      // Text.
  progress = 'P',  // JSON.
  question = 'Q',  // JSON.
  answer = 'A',    // JSON.
};

struct Frame {
  FrameType type;
  std::string_view payload;
};

// The type, then the payload's size in four bytes, most significant first.
[[nodiscard]] std::string frame_header(FrameType type, std::size_t payload_size);

// Call next() until it has no frame, read into space(), say how much with filled(), and repeat.
// A frame's payload lives until the next call of space(). After an error, close the stream.
class FrameDecoder {
 public:
  [[nodiscard]] Result<std::optional<Frame>> next();
  [[nodiscard]] std::span<char> space();
  void filled(std::size_t size) { end_ += size; }

 private:
  [[nodiscard]] std::size_t announced_size() const;

  std::unique_ptr<char[]> buffer_;  // Not a string, which would touch every page to clear it.
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace sshgate::api
