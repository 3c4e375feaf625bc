// Makes one answer of many hosts' answers, saying each distinct thing once.
#pragma once

#include <string>
#include <vector>

#include "api/answer.hpp"

namespace sshgate::ops::fleet {

struct HostResult {
  std::string host;
  api::Answer answer{.status = api::Status::running};
  bool skipped = false;

  [[nodiscard]] std::string_view status_name() const {
    return skipped ? "skipped" : api::name_of(answer.status);
  }
};

// A field of a host's answer that stands for all of its output. Outputs with the same head and tail
// may differ in between, so those that were cut fold only by this. No caller sees it.
inline constexpr std::string_view kOutputDigest = "output_digest";

// For whom the text is laid out.
struct Reader {
  std::string request_id;
  bool is_model = false;
};

// In the text, the distinct outputs share one size budget; the fields keep each host's own.
// The status is the one that all hosts share; else `unknown` if any is, else `failed`.
[[nodiscard]] api::Answer fold(const std::vector<HostResult>& results, const Reader& reader);

// The lines of a host's text, indented and made printable so that none can pass for a heading.
[[nodiscard]] std::string indented(std::string_view text, std::string_view prefix);

}  // namespace sshgate::ops::fleet
