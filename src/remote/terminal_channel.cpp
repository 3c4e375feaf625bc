#include "remote/terminal_channel.hpp"

namespace sshgate::remote {
namespace {

constexpr char kFlushLine = '\x04';             // ^D, which on an empty line is the end of input.
constexpr char kQuoteNext = '\x16';             // ^V.
constexpr std::size_t kLongestTypedLine = 250;  // POSIX promises 255.
constexpr std::size_t kMostTypedAtOnce = std::size_t{32} << 10U;

}  // namespace

ssh::ChannelState TerminalChannel::receive(std::string& out, std::string& err) {
  auto state = channel_->receive(out, err);
  flush();
  return state;
}

std::size_t TerminalChannel::send(std::string_view bytes) {
  std::size_t taken = 0;
  while (flush() && taken < bytes.size()) {
    const auto piece = bytes.substr(taken, kMostTypedAtOnce);
    type(piece);
    taken += piece.size();
  }
  return taken;
}

void TerminalChannel::send_eof() {
  unsent_ += kFlushLine;
  flush();
}

void TerminalChannel::type(std::string_view bytes) {
  std::size_t column = 0;
  for (const char byte : bytes) {
    const bool control = static_cast<unsigned char>(byte) < ' ' || byte == '\x7f';
    if (control && byte != '\n' && byte != '\t') unsent_ += kQuoteNext;
    unsent_ += byte;
    column = byte == '\n' ? 0 : column + 1;
    if (column == kLongestTypedLine) {
      unsent_ += kFlushLine;
      column = 0;
    }
  }
  if (column > 0) unsent_ += kFlushLine;
}

bool TerminalChannel::flush() {
  if (!unsent_.empty()) unsent_.erase(0, channel_->send(unsent_));
  return unsent_.empty();
}

}  // namespace sshgate::remote
