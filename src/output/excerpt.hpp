// Makes output short enough, and plain enough, for an answer.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sshgate::output {

inline constexpr std::size_t kAnswerBytes = std::size_t{16} << 10U;

// Without a terminal's escape sequences, with only the last state of a line that was redrawn, and
// with a run of equal lines as one line and a count.
[[nodiscard]] std::string tidy(std::string_view text);

// At most `size` bytes from either end, cut between characters.
[[nodiscard]] std::string_view first_bytes(std::string_view text, std::size_t size);
[[nodiscard]] std::string_view last_bytes(std::string_view text, std::size_t size);

struct ExcerptStyle {
  std::size_t max_bytes = kAnswerBytes;
  bool for_model = false;  // Tidy even what fits.
};

struct Excerpt {
  std::string text;
  bool truncated = false;
};

// The two ends of a stream, in bounded memory.
class Ends {
 public:
  void append(std::string_view bytes);
  void skip(std::uint64_t size);  // Counts bytes that are not to be had.
  [[nodiscard]] std::uint64_t size() const { return size_; }

  // All of it if that fits; else head and tail around a line that states what is left out.
  [[nodiscard]] Excerpt excerpt(const ExcerptStyle& style) const;

 private:
  std::string head_;
  std::string tail_;
  std::uint64_t size_ = 0;
};

[[nodiscard]] Excerpt excerpt_of(std::string_view text, const ExcerptStyle& style);

}  // namespace sshgate::output
