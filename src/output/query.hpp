// Reads stored output: by lines, by pattern, or from a byte offset.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include "output/excerpt.hpp"
#include "output/store.hpp"

namespace sshgate::output {

class LineFilter {
 public:
  // An RE2 pattern, matched against one line at a time.
  [[nodiscard]] static Result<LineFilter> compile(const std::string& pattern);

  // Calls `visit` with the offset of each line's first match, until it returns false.
  bool for_each_match(std::string_view lines, const std::function<bool(std::size_t)>& visit) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

// The range applies first, then the filter, then the tail.
struct Query {
  std::uint64_t first_line = 1;
  std::uint64_t last_line = std::numeric_limits<std::uint64_t>::max();
  std::optional<LineFilter> filter;
  std::optional<std::uint64_t> tail;
};

struct FoundLine {
  std::uint64_t number = 0;
  std::uint64_t offset = 0;  // In the stream.
  std::string_view text;     // With its line feed. A line of over 8 MiB comes in pieces.
  std::size_t match = 0;     // Where in `text` the filter matched.
};

// Stops when `visit` returns false.
[[nodiscard]] Result<> find_lines(const StoredStream& stored, Query query,
                                  const std::function<bool(const FoundLine&)>& visit);

struct StoredBytes {
  std::uint64_t offset = 0;  // Later than was asked for if that part is gone.
  std::string bytes;         // Empty at the end.
};
[[nodiscard]] Result<StoredBytes> read_from(const StoredStream& stored, std::uint64_t offset,
                                            std::size_t max_bytes);

// What was written from `offset` on, as head and tail. The next offset is stored.size().
[[nodiscard]] Result<Excerpt> excerpt_since(const StoredStream& stored, std::uint64_t offset,
                                            const ExcerptStyle& style);

}  // namespace sshgate::output
