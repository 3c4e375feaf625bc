#include "policy/analysis/options.hpp"

#include <algorithm>

#include "base/utf8.hpp"
#include "policy/catalogue/word_list.hpp"
#include "policy/shell/parse.hpp"

namespace sshgate::policy {

void LeadingOptions::take(Fields& words) {
  while (!saw_end_ && !words.empty() && words.front().pattern.starts_with('-')) {
    const Field& word = words.front();
    const std::string& text = word.pattern;
    words = words.subspan(1);
    if (word.many) add_doubt(quote(word.written) + " may be several words");
    if (text == "--") {
      saw_end_ = true;
    } else if (text.starts_with("--") || text == "-") {
      const std::size_t equals = text.find('=');
      take_one(text.substr(0, equals), word, equals == std::string::npos ? equals : equals + 1,
               words);
    } else {
      for (std::size_t at = 1; at < text.size(); ++at) {
        const std::string name{
            '-', shell::is_digit(text[at]) && is_listed("-N", known_) ? 'N' : text[at]};
        if (take_one(name, word, at + 1 < text.size() ? at + 1 : std::string::npos, words)) break;
      }
    }
  }
}

// Returns whether it took the rest of the word.
bool LeadingOptions::take_one(const std::string& name, const Field& word, std::size_t value_at,
                              Fields& words) {
  Field value;
  const bool needs_value = is_listed(name + '=', known_);
  if (!needs_value && !is_listed(name + '?', known_)) {
    const bool is_known = is_listed(name, known_) && !name.ends_with('=') && !name.ends_with('?');
    if (!is_known || (name.starts_with("--") && value_at != std::string::npos)) {
      add_doubt("the effect of " + quote(word.written) + " is not known");
    }
    given_.emplace_back(name, std::move(value));
    return !is_known;
  }
  if (value_at != std::string::npos) {
    value.pattern = word.pattern.substr(value_at);
    value.written = word.written.substr(std::min(value_at, word.written.size()));
    // An attached value that turns out empty would take the next word instead.
    if (value.pattern.starts_with(kAnything)) add_doubt(quote(word.written) + " is not known");
  } else if (needs_value && !words.empty()) {
    value = words.front();
    words = words.subspan(1);
    if (value.many || value.is_split) add_doubt(quote(value.written) + " may be several words");
  }
  given_.emplace_back(name, std::move(value));
  return true;
}

const Field* LeadingOptions::take_operand(Fields& words) {
  if (words.empty()) return nullptr;
  const Field& word = words.front();
  words = words.subspan(1);
  // A second number or id would be run as the command, and names no program.
  const bool may_be_several = word.many && !word.pattern.starts_with(kDigits);
  if (word.may_be_option() || may_be_several || word.is_split) {
    add_doubt(quote(word.written) + " may be an option or several words");
  }
  return &word;
}

const Field* LeadingOptions::last(std::string_view names) const {
  const auto found = std::find_if(given_.rbegin(), given_.rend(), [&](const auto& option) {
    return is_listed(option.first, names);
  });
  return found == given_.rend() ? nullptr : &found->second;
}

std::vector<Field> LeadingOptions::all(std::string_view names) const {
  std::vector<Field> values;
  for (const auto& [name, value] : given_) {
    if (is_listed(name, names)) values.push_back(value);
  }
  return values;
}

void LeadingOptions::add_doubt(std::string why) {
  if (doubt_.empty()) doubt_ = std::move(why);
}

}  // namespace sshgate::policy
