// Steps over a wrapper's own options, to the command that it runs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "policy/analysis/field.hpp"

namespace sshgate::policy {

class LeadingOptions {
 public:
  // `known` lists them: "-v -n= --signal= -i?". With = one takes a value; with ?, an attached one.
  explicit LeadingOptions(std::string_view known) : known_(known) {}

  // Takes options from the front of `words`, up to an operand or past "--".
  void take(Fields& words);

  // Takes one operand, which has to be a single word.
  const Field* take_operand(Fields& words);

  [[nodiscard]] bool has(std::string_view names) const { return last(names) != nullptr; }
  [[nodiscard]] const Field* last(std::string_view names) const;
  [[nodiscard]] std::vector<Field> all(std::string_view names) const;
  [[nodiscard]] bool saw_end() const { return saw_end_; }

  // Why the command that follows may not be what it seems. Empty if it is.
  [[nodiscard]] const std::string& doubt() const { return doubt_; }

 private:
  bool take_one(const std::string& name, const Field& word, std::size_t value_at, Fields& words);
  void add_doubt(std::string why);

  std::string_view known_;
  std::vector<std::pair<std::string, Field>> given_;
  std::string doubt_;
  bool saw_end_ = false;
};

}  // namespace sshgate::policy
