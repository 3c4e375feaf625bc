// Brace expansion, on words whose quoting and expansions are marked.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace sshgate::policy {

// A word as atoms. Below kQuotedAtom an atom is an unquoted byte; any other is left as it is.
using Atoms = std::u32string;
inline constexpr char32_t kQuotedAtom = 0x100;

[[nodiscard]] bool may_have_braces(const Atoms& word);

// The words that bash makes. A long run of numbers becomes one word with kDigits in it. Nothing if
// there would be too many, or if the braces are irregular, which bash reads in surprising ways.
[[nodiscard]] std::optional<std::vector<Atoms>> expand_braces(const Atoms& word);

}  // namespace sshgate::policy
