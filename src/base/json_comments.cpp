#include "base/json_comments.hpp"

#include <algorithm>
#include <span>

namespace sshgate {

std::size_t end_of_json_comment(std::string_view text, std::size_t at) {
  const auto opening = text.substr(at, 2);
  if (opening == "//") return std::min(text.find_first_of("\r\n", at), text.size());
  const auto closing = opening == "/*" ? text.find("*/", at + 2) : std::string_view::npos;
  return closing == std::string_view::npos ? std::string_view::npos : closing + 2;
}

std::string with_json_comments_blanked(std::string_view text) {
  std::string plain{text};
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto rest = text.substr(at);
    if (in_string || rest[0] == '"') {
      if (rest[0] == '\\') ++at;
      in_string ^= rest[0] == '"';
    } else if (rest[0] == '/') {
      const auto end = end_of_json_comment(text, at);
      if (end == std::string_view::npos) break;
      std::ranges::replace_if(
          std::span{plain}.subspan(at, end - at),
          [](char byte) { return byte != '\n' && byte != '\r'; }, ' ');
      at = end - 1;
    }
  }
  return plain;
}

}  // namespace sshgate
