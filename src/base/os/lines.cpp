#include "base/os/lines.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/os/fd.hpp"

namespace sshgate::os {
namespace {

constexpr std::size_t kLineBlockBytes = std::size_t{128} << 10U;

Result<> read_range_into(const FileRange& range, std::string& bytes) {
  bytes.resize(range.end - range.begin);
  std::size_t filled = 0;
  while (filled < bytes.size()) {
    const auto size = ::pread(range.fd, bytes.data() + filled, bytes.size() - filled,
                              static_cast<off_t>(range.begin + filled));
    if (size == 0) break;
    if (size < 0 && errno != EINTR) return system_failure("read a file");
    if (size > 0) filled += static_cast<std::size_t>(size);
  }
  bytes.resize(filled);
  return {};
}

}  // namespace

Result<std::string> read_range(const FileRange& range) {
  std::string bytes;
  TRY(read_range_into(range, bytes));
  return bytes;
}

Result<> for_each_block(FileRange range, std::size_t longest_line, const TextVisitor& visit) {
  std::string block;
  for (std::size_t size = kLineBlockBytes; range.begin < range.end;) {
    TRY(read_range_into({range.fd, range.begin, std::min(range.end, range.begin + size)}, block));
    const bool last = block.size() < size || range.begin + size == range.end;
    const std::size_t whole = last ? block.size() : block.rfind('\n') + 1;
    if (!last && whole == 0 && size < longest_line) {
      size *= 2;
      continue;
    }
    const auto lines = std::string_view{block}.substr(0, whole == 0 ? block.size() : whole);
    if (lines.empty() || !visit(lines)) break;
    range.begin += lines.size();
  }
  return {};
}

Result<> for_each_line(const FileRange& range, std::size_t longest_line, const TextVisitor& visit) {
  return for_each_block(range, longest_line, [&](std::string_view lines) {
    while (!lines.empty()) {
      const auto line = lines.substr(0, std::min(lines.find('\n'), lines.size() - 1) + 1);
      if (!visit(line)) return false;
      lines.remove_prefix(line.size());
    }
    return true;
  });
}

Result<> for_each_line_backwards(FileRange range, std::size_t longest_line,
                                 const TextVisitor& visit) {
  std::string block;
  for (std::uint64_t size = kLineBlockBytes; range.begin < range.end;) {
    const std::uint64_t begin = range.end - std::min(size, range.end - range.begin);
    TRY(read_range_into({range.fd, begin, range.end}, block));
    std::string_view lines = block;
    while (!lines.empty()) {
      const std::size_t start = lines.substr(0, lines.size() - 1).rfind('\n') + 1;
      const bool too_long = lines.size() == block.size() && size >= longest_line;
      if (start == 0 && begin > range.begin && !too_long) break;
      if (!visit(lines.substr(start))) return {};
      lines = lines.substr(0, start);
    }
    if (lines.size() == block.size()) size *= 2;
    range.end = begin + lines.size();
  }
  return {};
}

}  // namespace sshgate::os
