// Masks the secrets in a stream.
#pragma once

#include <string>
#include <string_view>

#include "output/redaction.hpp"
#include "output/secrets/finder.hpp"

namespace sshgate::output {

// The result does not depend on how the input was split. An unfinished line is held back, but
// never more than a window of it. A stream with a NUL near its start is binary from that line
// on, and only known secrets are masked in it. Each function appends to `masked`.
class Redactor {
 public:
  static constexpr std::size_t kWindowBytes = std::size_t{64} << 10U;

  explicit Redactor(const Redaction& redaction) : finder_(redaction.finder_) {}

  void feed(std::string_view bytes, std::string& masked);

  // For when the stream pauses, at a prompt say: gives up the unfinished line, except what may be
  // the start of a secret. What follows is still judged together with it.
  void release(std::string& masked);

  void finish(std::string& masked);

  [[nodiscard]] bool holds_back() const { return shown_ < line_.size(); }
  [[nodiscard]] std::size_t count() const { return count_; }

 private:
  void feed_lines(std::string_view bytes, std::string& masked);
  void slide_window(std::string& masked);
  void show(std::string_view text, const std::vector<Span>& spans, std::size_t until,
            std::string& masked);
  void show_whole(std::string_view lines, std::string& masked);

  std::shared_ptr<const SecretFinder> finder_;
  ScanState state_;
  std::size_t sniffed_ = 0;
  std::string line_;
  std::size_t shown_ = 0;   // How much of line_ has been given out.
  bool in_mask_ = false;    // What was given out ends in a mask, which may go on.
  bool overflows_ = false;  // A secret runs past the window: the rest of its word is dropped.
  std::size_t count_ = 0;
};

}  // namespace sshgate::output
