// What is known about a shell's variables at one point in its text.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "policy/paths/pattern.hpp"

namespace sshgate::policy {

inline constexpr std::size_t kMaxAlternatives = 64;

// All that a variable, or a line of a command's output, may be.
struct Value {
  std::vector<std::string> patterns;  // The likeliest first.
  bool many = false;                  // Several of them, a line each.
  bool may_be_empty = false;
  bool is_split = false;  // As Field::is_split.

  [[nodiscard]] static Value of(std::string pattern) { return {.patterns = {std::move(pattern)}}; }
  [[nodiscard]] static Value unknown() { return of({kAnything}); }

  void add(const std::string& pattern);
  void add(const Value& other);
  [[nodiscard]] bool is_number() const;
  bool operator==(const Value&) const = default;
};

// Changes are journalled, so that leaving a branch costs no more than what it changed.
class Scope {
 public:
  using Mark = std::size_t;

  static constexpr std::string_view kDirectory = "PWD";
  static constexpr std::string_view kExitsOnError = "-e";  // "on" after `set -e`.

  explicit Scope(Value directory) { set(kDirectory, std::move(directory)); }

  // Null if it may still be whatever the environment holds.
  [[nodiscard]] const Value* find(std::string_view name) const;
  [[nodiscard]] const Value& directory() const { return *find(kDirectory); }
  void set(std::string_view name, std::optional<Value> value);

  [[nodiscard]] Mark mark() const { return journal_.size(); }

  // The variables that were set since `mark`, as they are now.
  [[nodiscard]] std::map<std::string, Value> set_since(Mark mark) const;

  // What followed `mark` happened in a subshell.
  void undo(Mark mark);

  // What followed `mark` may have stopped anywhere, or not happened at all. Returns whether a
  // variable can now be something that it could not at the mark; `widen` makes those unknown.
  bool join(Mark mark, bool widen = false);

 private:
  std::map<std::string, std::optional<Value>, std::less<>> values_;
  std::vector<std::pair<std::string, std::optional<Value>>> journal_;  // Earlier values.
};

}  // namespace sshgate::policy
