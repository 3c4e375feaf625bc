// Reads parts of a large file, in bounded memory.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace sshgate::os {

struct FileRange {
  int fd = -1;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

// Shorter than the range if the file ends first.
[[nodiscard]] Result<std::string> read_range(const FileRange& range);

// Returns false to stop.
using TextVisitor = std::function<bool(std::string_view)>;

// Visits blocks of whole lines. The last may lack its line feed, and a line longer than
// `longest_line` comes in pieces.
[[nodiscard]] Result<> for_each_block(FileRange range, std::size_t longest_line,
                                      const TextVisitor& visit);

// Likewise, line by line, each with its line feed.
[[nodiscard]] Result<> for_each_line(const FileRange& range, std::size_t longest_line,
                                     const TextVisitor& visit);

// The same lines, last first.
[[nodiscard]] Result<> for_each_line_backwards(FileRange range, std::size_t longest_line,
                                               const TextVisitor& visit);

}  // namespace sshgate::os
