// The changes that `edit` can make to a text.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/json.hpp"
#include "edit/document.hpp"

namespace sshgate::edit {

inline constexpr std::size_t kLargestText = 16 * 1024 * 1024;
inline constexpr std::size_t kMostOperations = 1000;

struct Replace {
  std::string search;
  std::string replacement;
  bool all = false;
};

struct ReplacePattern {
  std::string pattern;
  std::string replacement;  // May refer to groups: $1, ${1} or \1.
  std::string flags;        // Of "gims".
  bool all = false;
};

struct InsertAt {
  std::int64_t line = 0;  // After this line; zero is the top.
  std::string content;
};

struct InsertNear {
  std::string anchor;  // Text on exactly one line; failing that, a pattern that matches on one.
  bool before = false;
  std::string content;
};

struct DeleteLines {
  std::int64_t first = 0;  // From one.
  std::int64_t last = 0;
};

using Operation = std::variant<Replace, ReplacePattern, InsertAt, InsertNear, DeleteLines>;

// The keys are the command line's options, or a `type` with its fields. An unknown key is an error.
[[nodiscard]] Result<Operation> parse_operation(const json::object& fields);
[[nodiscard]] Result<std::vector<Operation>> parse_operations(std::string_view json_list);

// "3", "3:9" or "3-9". An open end, as in "3:" or ":9", reaches to the end of the file.
struct LineRange {
  std::int64_t first = 1;
  std::optional<std::int64_t> last;
};
[[nodiscard]] Result<LineRange> parse_line_range(std::string_view text);

// Each operation works on the result of the one before. No match or an ambiguous one is an error.
[[nodiscard]] Result<Document> apply_all(Document document,
                                         const std::vector<Operation>& operations);

}  // namespace sshgate::edit
