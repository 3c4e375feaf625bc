// A file's text as an agent may see it, tied to the bytes that are really there.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace sshgate::edit {

struct Splice {
  std::size_t offset = 0;  // In the view.
  std::size_t length = 0;
  std::string text;
};

// The view has no byte-order mark, LF for CRLF, and markers for secrets. All matching is done on
// it, so no answer depends on a secret; whatever a change leaves alone keeps its real bytes.
class Document {
 public:
  // `masked` is `bytes` with markers for its secrets, line for line.
  [[nodiscard]] static Result<Document> from(std::string_view bytes, std::string_view masked);

  [[nodiscard]] const std::string& view() const { return view_; }
  [[nodiscard]] std::string bytes() const;

  // The splices are in order and do not overlap. A new line ends as the one that it is in does.
  // Fails, changing nothing, if one would cut into a secret or add a marker.
  [[nodiscard]] Result<> apply(std::vector<Splice> splices);

  // `masked` is bytes() with markers for its secrets. Fails if it shows any part of one that the
  // view hides: a secret is often known only by the name or the line before it.
  [[nodiscard]] Result<> require_still_hidden(std::string_view masked) const;

 private:
  // A stretch of the view that stands for other bytes.
  struct Cover {
    std::size_t offset = 0;
    std::size_t length = 0;
    std::string real;
  };

  // A cover other than a line ending, and where its real text is in bytes().
  struct Secret {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::string_view shown;
  };

  [[nodiscard]] std::vector<Secret> secrets() const;
  void append_covered(std::string_view shown, std::string_view real);
  void append_line(std::string_view shown, std::string_view real);
  void append_new(std::string_view text, bool crlf);
  [[nodiscard]] const Cover* cover_at(std::size_t offset) const;
  [[nodiscard]] bool is_inside_cover(std::size_t offset) const;
  [[nodiscard]] Result<> narrow(Splice& splice) const;

  std::string byte_order_mark_;
  std::string view_;
  std::vector<Cover> covers_;  // In order.
};

[[nodiscard]] std::size_t count_markers(std::string_view text);
[[nodiscard]] Failure new_marker_refused();

// Each with its line feed, if it has one.
[[nodiscard]] std::vector<std::string_view> lines_of(std::string_view text);

}  // namespace sshgate::edit
