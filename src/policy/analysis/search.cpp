#include "policy/analysis/search.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "policy/catalogue/word_list.hpp"
#include "policy/shell/parse.hpp"

namespace sshgate::policy {
namespace {

bool is_grep(Fields words) {
  return is_listed(base_name_of(words.front().pattern), "grep egrep fgrep");
}

// These take no value, add no lines of context and do not invert the match.
bool is_plain_grep_option(std::string_view word) {
  if (word.starts_with("--"))
    return is_listed(word, "--color=* --exclude-dir=* --include=* --recursive");
  return word.size() > 1 && word.find_first_not_of("rRniIHhlLswEFcqo", 1) == std::string_view::npos;
}

// At least four letters in a row, and nothing that could make them optional.
bool holds_a_word(std::string_view alternative) {
  if (alternative.ends_with('\\')) alternative.remove_suffix(1);  // Of \|.
  const auto is_letter = [](char c, bool) { return shell::is_name_character(c); };
  return alternative.find_first_of("*?[{(\\\n") == std::string_view::npos &&
         std::search_n(alternative.begin(), alternative.end(), 4, true, is_letter) !=
             alternative.end();
}

}  // namespace

std::vector<std::string> names_searched_by(Fields words) {
  constexpr std::string_view kInclude = "--include=";
  std::vector<std::string> names;
  if (!is_grep(words)) return names;
  for (std::size_t index = 1; index < words.size(); ++index) {
    const std::string& word = words[index].pattern;
    if (word == "--" ||
        (word.starts_with("--ex") && !is_listed(word, "--exclude-dir=* --extended-regexp")))
      return {};
    if (!word.starts_with("--inc")) continue;
    const Field& before = words[index - 1];
    const bool may_be_value = before.may_be_option() && !is_plain_grep_option(before.pattern);
    if (may_be_value || !word.starts_with(kInclude) || word == kInclude ||
        words[index].is_unknown() || word.find_first_of("[/") != std::string::npos) {
      return {};
    }
    names.push_back(pattern_of_glob(std::string_view{word}.substr(kInclude.size())));
  }
  return names;
}

bool searches_for_a_word(Fields words) {
  if (!is_grep(words)) return false;
  const Fields rest = words.subspan(1);
  const auto is_plain = [](const Field& word) {
    return !word.may_be_option() || is_plain_grep_option(word.pattern);
  };
  const auto pattern = std::ranges::find_if_not(rest, &Field::may_be_option);
  return std::ranges::all_of(rest, is_plain) && pattern != rest.end() && pattern->is_literal() &&
         std::ranges::all_of(split(pattern->pattern, '|'), holds_a_word);
}

}  // namespace sshgate::policy
