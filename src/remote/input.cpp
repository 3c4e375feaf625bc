#include "remote/input.hpp"

#include "base/os/fd.hpp"

namespace sshgate::remote {
namespace {

constexpr std::size_t kInputChunk = std::size_t{256} << 10U;
constexpr int kChunksPerTurn = 8;  // Then output, the stop and the deadline get theirs.

constexpr char kFlushLine = '\x04';             // ^D, which on an empty line is the end of input.
constexpr char kQuoteNext = '\x16';             // ^V.
constexpr std::size_t kLongestTypedLine = 250;  // POSIX promises 255.

}  // namespace

std::string TerminalTypist::type(std::string_view bytes) {
  std::string typed;
  typed.reserve(bytes.size());
  for (const char byte : bytes) {
    const bool control = static_cast<unsigned char>(byte) < ' ' || byte == '\x7f';
    if (control && byte != '\n' && byte != '\t') typed += kQuoteNext;
    typed += byte;
    column_ = byte == '\n' ? 0 : column_ + 1;
    if (column_ == kLongestTypedLine) {
      typed += kFlushLine;
      column_ = 0;
    }
  }
  return typed;
}

std::string TerminalTypist::end_of_input() const {
  return column_ == 0 ? std::string{kFlushLine} : std::string{kFlushLine, kFlushLine};
}

// False when nothing can be read yet.
Result<bool> InputFeeder::refill() {
  if (!text_.empty()) {
    unsent_ = std::exchange(text_, {});
  } else if (fd_ >= 0) {
    if (!os::wait_readable({fd_}, Clock::now())) return false;
    buffer_.resize(kInputChunk);
    const auto size = TRY(os::read_some(fd_, buffer_));
    unsent_ = {buffer_.data(), size};
  }
  if (unsent_.empty()) {
    fd_ = -1;
    exhausted_ = true;
  }
  if (on_terminal_) {
    typed_ = exhausted_ ? typist_.end_of_input() : typist_.type(unsent_);
    unsent_ = typed_;
  }
  return true;
}

Result<> InputFeeder::feed(ssh::Channel& channel) {
  for (int chunk = 0; !closed_ && (chunk < kChunksPerTurn || fd_ < 0); ++chunk) {
    if (unsent_.empty() && exhausted_) {
      if (!on_terminal_) channel.send_eof();
      closed_ = true;
      break;
    }
    if (unsent_.empty()) {
      const bool refilled = TRY(refill());
      if (!refilled) break;
    }
    if (!unsent_.empty()) unsent_.remove_prefix(channel.send(unsent_));
    if (!unsent_.empty()) break;
  }
  return {};
}

}  // namespace sshgate::remote
