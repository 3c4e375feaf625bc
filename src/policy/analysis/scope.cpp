#include "policy/analysis/scope.hpp"

#include <algorithm>

#include "policy/shell/parse.hpp"

namespace sshgate::policy {

void Value::add(const std::string& pattern) {
  constexpr std::size_t kMaxValueBytes = 4096;
  const std::string anything{kAnything};
  if (std::ranges::count(patterns, pattern) > 0) return;
  if (patterns.size() < kMaxAlternatives && pattern.size() <= kMaxValueBytes) {
    patterns.push_back(pattern);
  } else if (std::ranges::count(patterns, anything) == 0) {
    patterns.push_back(anything);
  }
}

void Value::add(const Value& other) {
  for (const std::string& pattern : other.patterns) add(pattern);
  many = many || other.many;
  is_split = is_split || other.is_split;
  may_be_empty = may_be_empty || other.may_be_empty;
}

bool Value::is_number() const {
  return std::ranges::all_of(patterns, [](const std::string& pattern) {
    return std::ranges::all_of(pattern, [](char c) { return c == kDigits || shell::is_digit(c); });
  });
}

const Value* Scope::find(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() || !found->second ? nullptr : &*found->second;
}

void Scope::set(std::string_view name, std::optional<Value> value) {
  journal_.emplace_back(name, std::exchange(values_[std::string{name}], std::move(value)));
}

std::map<std::string, Value> Scope::set_since(Mark mark) const {
  std::map<std::string, Value> changed;
  for (; mark < journal_.size(); ++mark) {
    const std::string& name = journal_[mark].first;
    if (const Value* value = find(name)) changed.try_emplace(name, *value);
  }
  return changed;
}

void Scope::undo(Mark mark) {
  for (; journal_.size() > mark; journal_.pop_back()) {
    values_[journal_.back().first] = std::move(journal_.back().second);
  }
}

bool Scope::join(Mark mark, bool widen) {
  std::map<std::string, std::optional<Value>> joined;
  for (std::size_t index = mark; index < journal_.size(); ++index) {
    const auto& [name, earlier] = journal_[index];
    std::optional<Value>& value = joined.try_emplace(name, values_[name]).first->second;
    if (value && earlier) value->add(*earlier);
    if (!earlier) value.reset();
  }
  undo(mark);  // Keeps the journal as short as the number of variables that changed.
  bool grew = false;
  for (auto& [name, value] : joined) {
    const Value* before = find(name);
    if (before == nullptr) continue;
    Value all = *before;
    if (value) all.add(*value);
    const bool was_anything = std::ranges::count(before->patterns, std::string{kAnything}) > 0;
    if (value && all == *before) continue;
    grew = grew || !value || !was_anything;
    if (value && widen) value = Value::unknown();
    set(name, std::move(value));
  }
  return grew;
}

}  // namespace sshgate::policy
