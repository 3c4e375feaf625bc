#include "ops/run/charset.hpp"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>

#include "base/utf8.hpp"

namespace sshgate::ops::run {
namespace {

constexpr std::string_view kNoCharacter = "\uFFFD";

}  // namespace

Decoder::Decoder(void* converter) : converter_(converter, ::iconv_close) {}

Result<Decoder> Decoder::from(const std::string& charset) {
  iconv_t converter = ::iconv_open("UTF-8", charset.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) != -1) return Decoder{converter};
  return fail(ErrorCode::invalid, "the host's charset " + quote(charset) + " is not known here",
              "ask the operator to set one that `iconv -l` lists in inventory.yaml");
}

std::string Decoder::decode(std::string_view bytes) {
  unfinished_ += bytes;
  char* unread = unfinished_.data();
  std::size_t unread_size = unfinished_.size();
  std::string text;
  std::array<char, 4096> buffer{};
  while (unread_size > 0) {
    char* room = buffer.data();
    std::size_t room_size = buffer.size();
    errno = 0;
    ::iconv(converter_.get(), &unread, &unread_size, &room, &room_size);
    const int stopped_by = errno;
    text.append(buffer.data(), room);
    if (stopped_by == EINVAL) break;
    if (stopped_by == EILSEQ && unread_size > 0) {
      text += kNoCharacter;
      ++unread;
      --unread_size;
    }
  }
  unfinished_.erase(0, unfinished_.size() - unread_size);
  return text;
}

std::string Decoder::finish() const { return std::string{unfinished_.empty() ? "" : kNoCharacter}; }

}  // namespace sshgate::ops::run
