// Small operations on strings that know nothing of the product.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sshgate {

[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string to_lower(std::string_view text);  // ASCII letters only.
[[nodiscard]] bool contains(std::string_view text, std::string_view part);

// Keeps empty pieces. The views point into `text`.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

// Splits "a, b,,c" into its trimmed, non-empty items.
[[nodiscard]] std::vector<std::string> split_list(std::string_view text);
[[nodiscard]] std::string join(const std::vector<std::string>& pieces, std::string_view separator);

// The whole text as a decimal integer, or nothing.
[[nodiscard]] std::optional<std::int64_t> parse_integer(std::string_view text);

// Drops a leading byte-order mark and turns CRLF into LF.
[[nodiscard]] std::string normalise_text_file(std::string_view text);

// One POSIX shell word that stands for exactly `word`; quoted only where it must be.
[[nodiscard]] std::string shell_quote(std::string_view word);

// The candidate that `typed` is most likely a slip for, if any is near.
[[nodiscard]] std::optional<std::string> closest(std::string_view typed,
                                                 const std::vector<std::string>& candidates);

// Rows as aligned columns, each cell made printable. The first row is usually the heading.
[[nodiscard]] std::string format_table(const std::vector<std::vector<std::string>>& rows);

// "512 B", "1.5 MiB".
[[nodiscard]] std::string format_size(std::uint64_t bytes);

}  // namespace sshgate
