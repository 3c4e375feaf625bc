#include "api/frames.hpp"

#include <algorithm>
#include <cstring>

#include "base/text.hpp"

namespace sshgate::api {

std::string frame_header(FrameType type, std::size_t payload_size) {
  std::string header(1, static_cast<char>(type));
  for (const unsigned shift : {24U, 16U, 8U, 0U})
    header += static_cast<char>(payload_size >> shift);
  return header;
}

std::size_t FrameDecoder::announced_size() const {
  if (end_ - begin_ < kFrameHeaderBytes) return 0;
  std::size_t size = 0;
  for (std::size_t at = 1; at < kFrameHeaderBytes; ++at) {
    size = size << 8U | static_cast<unsigned char>(buffer_[begin_ + at]);
  }
  return size;
}

Result<std::optional<Frame>> FrameDecoder::next() {
  const std::size_t size = announced_size();
  if (size > kMaxFrameBytes) {
    return fail(ErrorCode::invalid, "a message is larger than " + format_size(kMaxFrameBytes),
                "send less at once");
  }
  if (end_ - begin_ < kFrameHeaderBytes + size) return std::nullopt;
  const char* const start = buffer_.get() + begin_;
  begin_ += kFrameHeaderBytes + size;
  return Frame{.type = static_cast<FrameType>(*start),
               .payload = {start + kFrameHeaderBytes, size}};
}

std::span<char> FrameDecoder::space() {
  constexpr std::size_t kLeastRoom = std::size_t{16} << 10;
  const std::size_t held = end_ - begin_;
  const std::size_t needed = kFrameHeaderBytes + std::min(announced_size(), kMaxFrameBytes);
  if (needed + kLeastRoom > capacity_) {
    capacity_ = std::max(needed + kLeastRoom, std::min(2 * needed, std::size_t{1} << 20));
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
    std::copy_n(buffer_.get() + begin_, held, larger.get());
    buffer_ = std::move(larger);
  } else if (begin_ > 0) {
    std::memmove(buffer_.get(), buffer_.get() + begin_, held);
  }
  begin_ = 0;
  end_ = held;
  return {buffer_.get() + end_, capacity_ - end_};
}

}  // namespace sshgate::api
