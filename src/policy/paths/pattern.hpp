// Text and paths that are only partly known.
//
// A pattern is text in which the bytes below stand for what is not known. They are control
// characters, which make shell text opaque, and which without_wildcards() takes out of the rest.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sshgate::policy {

inline constexpr char kAnyRun = '\x01';   // A glob's *: it does not match a leading dot.
inline constexpr char kAnyByte = '\x02';  // A glob's ? or [...].
inline constexpr char kDigits = '\x03';   // One or more.
inline constexpr char kToken = '\x04';  // A name with no blank, starting with neither - nor a dot.
inline constexpr char kAnyDepth = '\x05';  // As a whole component: any number of them, or none.
inline constexpr char kAnything = '\x06';  // Any text at all.

[[nodiscard]] constexpr bool is_wildcard(char c) { return c >= kAnyRun && c <= kAnything; }
[[nodiscard]] bool has_wildcard(std::string_view pattern);
[[nodiscard]] std::string without_wildcards(std::string_view text);

// Between patterns and globs, in which ** is kAnyDepth and a backslash makes a character literal.
[[nodiscard]] std::string pattern_of_glob(std::string_view glob);
[[nodiscard]] std::string glob_of_pattern(std::string_view pattern);

// Whether some name matches both patterns, which hold no slash. Leading dots are not special.
[[nodiscard]] bool names_overlap(std::string_view first, std::string_view second);

using PathPattern = std::vector<std::string>;  // The components, from the root.

[[nodiscard]] PathPattern components_of(std::string_view absolute_pattern);

// Every place that `pattern` may name when the working directory is `directory`, which is absolute
// or starts with "~". Empty if either holds kAnything where it matters.
[[nodiscard]] std::vector<PathPattern> places_of(std::string_view pattern,
                                                 std::string_view directory);

// Whether `path` may be in the tree at `area`, or with `recursive` may also hold it. Only the
// components of `path` from `first` on count.
[[nodiscard]] bool may_reach(const PathPattern& path, const PathPattern& area, bool recursive,
                             std::size_t first = 0);

// Whether all that `path` may name is in the tree at `area`.
[[nodiscard]] bool lies_within(const PathPattern& path, const PathPattern& area);

// Whether the component at `index` may name something that starts with a dot.
[[nodiscard]] bool may_be_hidden(const PathPattern& path, std::size_t index);

}  // namespace sshgate::policy
