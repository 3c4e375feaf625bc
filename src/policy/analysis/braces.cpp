#include "policy/analysis/braces.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "base/text.hpp"
#include "policy/paths/pattern.hpp"
#include "policy/shell/parse.hpp"

namespace sshgate::policy {
namespace {

constexpr std::size_t kMaxBraceWords = 256;
constexpr std::size_t kMaxBraceBytes = 4096;

using BraceWords = std::optional<std::vector<Atoms>>;

BraceWords brace_sequence(std::u32string_view atoms) {
  if (std::ranges::any_of(atoms, [](char32_t atom) { return atom >= kQuotedAtom; })) return {};
  const std::string text(atoms.begin(), atoms.end());
  const std::size_t dots = text.find("..");
  if (dots == std::string::npos) return {};
  const std::string from = text.substr(0, dots);
  const std::string to = text.substr(dots + 2);
  const auto are_between = [&](char low, char high) {
    return text.size() == 4 && dots == 1 && std::min(from, to)[0] >= low &&
           std::max(from, to)[0] <= high;
  };
  const bool letters = are_between('a', 'z') || are_between('A', 'Z');
  const auto first = letters ? std::optional<std::int64_t>{from[0]} : parse_integer(from);
  const auto last = letters ? std::optional<std::int64_t>{to[0]} : parse_integer(to);
  if (!first || !last || (!letters && !std::ranges::all_of(from + to, shell::is_digit))) return {};

  const bool padded = (from.size() > 1 && from[0] == '0') || (to.size() > 1 && to[0] == '0');
  if (padded || std::abs(*last - *first) > 31) return std::vector<Atoms>{{kDigits}};
  std::vector<Atoms> words;
  for (std::int64_t item = *first;; item += *first < *last ? 1 : -1) {
    const std::string word = letters ? std::string{static_cast<char>(item)} : std::to_string(item);
    words.emplace_back(word.begin(), word.end());
    if (item == *last) return words;
  }
}

BraceWords brace_product(std::u32string_view& rest, std::size_t depth);

// `rest` starts after the opening brace, and is left after the closing one.
BraceWords brace_group(std::u32string_view& rest, std::size_t depth) {
  const std::size_t end = rest.find_first_of(U"{,}");
  if (end == std::u32string_view::npos || depth > shell::kMaxNesting) return {};
  if (rest[end] == U'}') {
    const std::u32string_view inside = rest.substr(0, end);
    rest.remove_prefix(end + 1);
    return brace_sequence(inside);
  }
  std::vector<Atoms> words;
  for (std::size_t items = 1;; ++items) {
    const BraceWords item = brace_product(rest, depth + 1);
    if (!item || rest.empty() || words.size() > kMaxBraceWords) return {};
    words.insert(words.end(), item->begin(), item->end());
    const bool closes = rest.front() == U'}';
    rest.remove_prefix(1);
    if (closes) return items > 1 ? BraceWords{std::move(words)} : std::nullopt;
  }
}

BraceWords brace_product(std::u32string_view& rest, std::size_t depth) {
  std::vector<Atoms> words{{}};
  while (!rest.empty() && (depth == 0 || (rest.front() != U',' && rest.front() != U'}'))) {
    const char32_t atom = rest.front();
    rest.remove_prefix(1);
    if (atom == U'}' || atom == U'$') return {};
    if (atom != U'{') {
      for (Atoms& word : words) word += atom;
      continue;
    }
    const BraceWords group = brace_group(rest, depth);
    if (!group || words.size() * group->size() > kMaxBraceWords) return {};
    std::vector<Atoms> longer;
    for (const Atoms& word : words) {
      for (const Atoms& item : *group) longer.push_back(word + item);
    }
    words = std::move(longer);
  }
  return words;
}

}  // namespace

bool may_have_braces(const Atoms& word) {
  const std::size_t open = word.find(U'{');
  const std::size_t close = word.rfind(U'}');
  if (open == Atoms::npos || close == Atoms::npos) return false;
  return word.find(U',', open) < close || word.find(U"..", open) < close;
}

std::optional<std::vector<Atoms>> expand_braces(const Atoms& word) {
  if (word.size() > kMaxBraceBytes) return {};
  std::u32string_view rest = word;
  return brace_product(rest, 0);
}

}  // namespace sshgate::policy
