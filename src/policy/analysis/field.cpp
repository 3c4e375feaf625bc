#include "policy/analysis/field.hpp"

#include <algorithm>

namespace sshgate::policy {

bool Field::may_be_option() const {
  if (pattern.empty()) return false;
  const char first = pattern.front();
  return first == '-' || first == kAnyRun || first == kAnyByte || first == kAnything ||
         (many && is_unknown());
}

Argument Field::argument() const {
  if (is_literal()) return {.text = pattern};
  // Guards know find's {} and $(docker ps -q) by how they are written.
  const bool is_glob = may_be_option() || (!is_wildcard(pattern.front()) &&
                                           pattern.find(kAnyDepth) == std::string::npos);
  if (is_glob && !is_unknown()) {
    return {.text = glob_of_pattern(pattern), .kind = Argument::Kind::glob, .one_word = !many};
  }
  return {.text = written,
          .kind = may_be_option() ? Argument::Kind::unknown : Argument::Kind::operand,
          .one_word = !many};
}

std::string text_of(Fields fields) {
  std::string text;
  for (const Field& field : fields) {
    if (&field != fields.data()) text += ' ';
    text += field.written;
  }
  return text;
}

std::vector<Argument> arguments_of(Fields fields) {
  std::vector<Argument> arguments;
  arguments.reserve(fields.size());
  for (const Field& field : fields) arguments.push_back(field.argument());
  arguments.front().text = std::string{base_name_of(arguments.front().text)};
  return arguments;
}

std::string_view base_name_of(std::string_view program) {
  return program.substr(program.rfind('/') + 1);
}

bool stands_for_file_names(std::string_view pattern) {
  return std::ranges::any_of(
      pattern, [](char c) { return c == kAnyRun || c == kAnyByte || c == kAnyDepth; });
}

}  // namespace sshgate::policy
