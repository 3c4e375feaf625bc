#include <vector>

#include "policy/catalogue/script_cursor.hpp"
#include "policy/catalogue/scripts.hpp"
#include "policy/catalogue/word_list.hpp"

namespace sshgate::policy::catalogue {
namespace {

// awk reaches outside only through a few names and through `|`, `>` after print and `<` after
// getline. Finding those takes tokens, not a grammar; the hard part is telling /regex/ from a / b.
class AwkScanner {
 public:
  explicit AwkScanner(std::string_view program) : cursor_{program} {}

  std::optional<std::string> objection() && {
    for (cursor_.take_all_of(" \t"); !cursor_.at_end(); cursor_.take_all_of(" \t")) {
      const auto word = cursor_.take_all_of(kNameCharacters);
      if (const char* found = word.empty() ? symbol(cursor_.take()) : name_or_number(word)) {
        return found;
      }
    }
    return std::nullopt;
  }

 private:
  static constexpr const char* kUnclear = "has syntax that is not known to only read";

  // What the last token was, which decides what a slash means.
  enum class After { operation, value, control_word, doubt };

  const char* name_or_number(std::string_view word) {
    if (word == "system") return "runs a command";
    if (word == "ENVIRON") return "reads the environment";
    if (is_listed(word, "ARGV ARGC SYMTAB FUNCTAB PROCINFO extension"))
      return "can open other files";
    if (kDigits.find(word.front()) != std::string_view::npos &&
        word.find_first_not_of("0123456789eE") != std::string_view::npos) {
      return kUnclear;  // `1system(...)` is two tokens.
    }
    after_ = After::value;
    if (is_listed(word, "if while for switch")) after_ = After::control_word;
    if (is_listed(word, "print printf return else do in case exit")) after_ = After::operation;
    if (is_listed(word, "length getline next nextfile break continue delete func* BEGIN* END*")) {
      after_ = After::doubt;
    }
    if (is_listed(word, "print printf")) print_depth_ = open_.size();
    if (word == "getline") in_getline_ = true;
    return nullptr;
  }

  const char* symbol(char c) {
    const After before = after_;
    after_ = After::operation;
    switch (c) {
      case '"':
        after_ = After::value;
        return cursor_.take_string('"') ? nullptr : kUnclear;
      case '/':
        return slash(before);
      case '#':
        after_ = before;
        return cursor_.take_rest_of_line().ends_with('\\') ? kUnclear : nullptr;
      case '\\':
        // A continued line; some awks would join a name or an operator across it.
        after_ = before;
        return cursor_.take_if("\n") && cursor_.at_any_of(" \t") ? nullptr : kUnclear;
      case '(':
      case '[':
        open_.push_back(before == After::control_word ? After::doubt : After::value);
        return nullptr;
      case ')':
      case ']':
        if (open_.empty()) return kUnclear;
        after_ = open_.back();
        open_.pop_back();
        return nullptr;
      case '\n':
        if (before == After::control_word) return kUnclear;
        if (before != After::value) return nullptr;  // As after a comma, the statement may go on.
        if (!open_.empty()) after_ = After::doubt;
        [[fallthrough]];
      case ';':
      case '{':
      case '}':
        if (open_.empty()) end_statement();
        return nullptr;
      default:
        return operation(c, before);
    }
  }

  const char* slash(After before) {
    if (before == After::value) return cursor_.at_any_of("=") ? division_assignment() : nullptr;
    // After a regex, awks disagree on a second slash.
    after_ = After::doubt;
    return before == After::operation && cursor_.take_regex('/') ? nullptr : kUnclear;
  }

  // `x /= 2`, which gawk takes for the start of a regex after anything but a variable.
  const char* division_assignment() {
    auto ahead = cursor_;
    return ahead.take_string('/') ? kUnclear : nullptr;
  }

  const char* operation(char c, After before) {
    if (c == '|') return cursor_.take_if("|") ? nullptr : "runs a command";
    if (c == '>' && print_depth_ && open_.size() <= *print_depth_) return "writes a file";
    if (c == '<' && in_getline_) return "reads another file";
    if (c == '$' || ((c == '+' || c == '-') && cursor_.take_if({&c, 1}))) after_ = After::doubt;
    if (c == '.') after_ = before == After::value ? After::value : After::doubt;
    return std::string_view{"+-*%^!=<>~&?:,$."}.find(c) == std::string_view::npos ? kUnclear
                                                                                  : nullptr;
  }

  void end_statement() {
    print_depth_.reset();
    in_getline_ = false;
  }

  ScriptCursor cursor_;
  After after_ = After::operation;
  std::vector<After> open_;  // For each open bracket, what its closing one counts as.
  std::optional<std::size_t> print_depth_;
  bool in_getline_ = false;
};

}  // namespace

std::optional<std::string> object_to_awk(std::string_view program) {
  return AwkScanner{program}.objection();
}

}  // namespace sshgate::policy::catalogue
