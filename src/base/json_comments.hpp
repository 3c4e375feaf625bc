// The comments that people leave in JSON files.
#pragma once

#include <string>
#include <string_view>

namespace sshgate {

// Just past the comment that starts at `at`; npos if none does, or it is never closed.
[[nodiscard]] std::size_t end_of_json_comment(std::string_view text, std::size_t at);

// Every other byte keeps its line and column. A stray slash and all after it are left to the
// parser.
[[nodiscard]] std::string with_json_comments_blanked(std::string_view text);

}  // namespace sshgate
