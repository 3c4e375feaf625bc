#include "policy/catalogue/example.hpp"

namespace sshgate::policy {

std::vector<Argument> example_words(std::string_view example) {
  using Kind = Argument::Kind;
  std::vector<Argument> words;
  bool in_word = false;
  char open_quote = 0;
  for (const char c : example) {
    if (c == ' ' && open_quote == 0) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    auto& word = words.back();
    if (open_quote == 0 ? (c == '\'' || c == '"') : c == open_quote) {
      open_quote = open_quote == 0 ? c : '\0';
      continue;
    }
    if (word.kind == Kind::literal && c == '$' && open_quote != '\'') {
      word.kind = word.text.empty() || word.text[0] == '-' ? Kind::unknown : Kind::operand;
      word.one_word = open_quote == '"';
    } else if (word.kind == Kind::literal && open_quote == 0 &&
               (c == '*' || c == '?' || (c == '[' && words.size() > 1))) {
      word.kind = Kind::glob;
    }
    word.text += c;
  }
  return words;
}

}  // namespace sshgate::policy
