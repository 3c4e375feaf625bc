#include "policy/catalogue/script_cursor.hpp"

namespace sshgate::policy::catalogue {
namespace {

// Inside brackets a backslash is itself to POSIX, and an escape to most awks.
bool closes_its_brackets(std::string_view regex, bool backslash_escapes_inside) {
  ScriptCursor cursor{regex};
  while (!cursor.at_end()) {
    const char outside = cursor.take();
    if (outside == '\\') cursor.take();
    if (outside != '[') continue;
    cursor.take_if("^");
    cursor.take_if("]");
    while (!cursor.take_if("]")) {
      if (cursor.at_end() || cursor.take_if("[.") || cursor.take_if("[=")) return false;
      if (cursor.take_if("[:")) {
        cursor.take_all_of(kNameCharacters);
        if (!cursor.take_if(":]")) return false;
      } else if (cursor.take() == '\\' && backslash_escapes_inside) {
        cursor.take();
      }
    }
  }
  return true;
}

}  // namespace

bool ScriptCursor::at_any_of(std::string_view characters) const {
  return !rest_.empty() && characters.find(rest_.front()) != std::string_view::npos;
}

char ScriptCursor::take() {
  if (rest_.empty()) return '\0';
  const char first = rest_.front();
  rest_.remove_prefix(1);
  return first;
}

bool ScriptCursor::take_if(std::string_view prefix) {
  if (!rest_.starts_with(prefix)) return false;
  rest_.remove_prefix(prefix.size());
  return true;
}

std::string_view ScriptCursor::take_all_of(std::string_view characters) {
  const auto taken = rest_.substr(0, rest_.find_first_not_of(characters));
  rest_.remove_prefix(taken.size());
  return taken;
}

std::string_view ScriptCursor::take_rest_of_line() {
  const auto taken = rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(taken.size());
  return taken;
}

bool ScriptCursor::take_string(char delimiter) {
  while (!at_end()) {
    const char c = take();
    if (c == delimiter) return true;
    if (c == '\n' || (c == '\\' && take() == '\n')) return false;
  }
  return false;
}

bool ScriptCursor::take_regex(char delimiter) {
  for (;;) {
    const auto before = rest_;
    if (!take_string(delimiter)) return false;
    auto piece = before.substr(0, before.size() - rest_.size() - 1);
    // `[^/]` is common, and whoever ends the expression inside it gets an invalid one.
    const auto head = piece.substr(0, piece.rfind('['));
    const auto tail = piece.substr(head.size());
    const bool goes_on = (tail == "[" || tail == "[^") && !head.ends_with('\\') && take_if("]");
    if (goes_on) piece = head;
    if (!closes_its_brackets(piece, false) || !closes_its_brackets(piece, true)) return false;
    if (!goes_on) return true;
  }
}

}  // namespace sshgate::policy::catalogue
