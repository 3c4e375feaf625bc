// A forgiving view of a command's options and operands.
//
// The catalogue proves that a command is harmless, so it rejects what it does not know. Guards and
// descriptions look for what is there, so they step over it.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "policy/catalogue/catalogue.hpp"

namespace sshgate::policy {

class Invocation {
 public:
  // `words` is not empty, and outlives this.
  explicit Invocation(std::span<const Argument> words);

  [[nodiscard]] std::string_view program() const { return words_.front().text; }
  [[nodiscard]] std::span<const Argument> arguments() const { return words_.subspan(1); }
  [[nodiscard]] std::span<const Argument* const> operands() const { return operands_; }

  // Empty past the last one.
  [[nodiscard]] std::string_view operand(std::size_t index) const;

  // Whether any of `names`, "-r -R --recursive", is given: alone, clustered or abbreviated.
  [[nodiscard]] bool has_option(std::string_view names) const;
  [[nodiscard]] bool has_operand(std::string_view names) const;

 private:
  std::span<const Argument> words_;
  std::vector<std::string_view> options_;
  std::vector<const Argument*> operands_;
};

}  // namespace sshgate::policy
