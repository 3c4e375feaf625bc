// Sets of words written as one string with spaces between them, which keeps tables short.
#pragma once

#include <algorithm>
#include <string_view>

namespace sshgate::policy {

// Removes the first word from `list` and returns it; empty when none is left.
inline std::string_view take_word(std::string_view& list) {
  list.remove_prefix(std::min(list.find_first_not_of(" \t\r\n"), list.size()));
  const auto word = list.substr(0, list.find_first_of(" \t\r\n"));
  list.remove_prefix(word.size());
  return word;
}

template <class Predicate>
bool any_word(std::string_view list, Predicate holds) {
  for (auto word = take_word(list); !word.empty(); word = take_word(list)) {
    if (holds(word)) return true;
  }
  return false;
}

// A listed word that ends in `*` stands for every word that starts so.
inline bool is_listed(std::string_view word, std::string_view list) {
  if (word.empty()) return false;
  return any_word(list, [word](std::string_view listed) {
    return listed.ends_with('*') ? word.starts_with(listed.substr(0, listed.size() - 1))
                                 : word == listed;
  });
}

}  // namespace sshgate::policy
