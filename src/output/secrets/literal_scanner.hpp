// Finds every occurrence of many short strings in one pass.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sshgate::output {

// Ignores the case of ASCII letters. Immutable once built.
class LiteralScanner {
 public:
  static constexpr std::size_t kShortestLiteral = 3;

  struct Hit {
    std::size_t literal;  // Its index.
    std::size_t begin;
    std::size_t end;
  };

  explicit LiteralScanner(const std::vector<std::string>& literals);

  // In the order of their ends.
  [[nodiscard]] std::vector<Hit> scan(std::string_view text) const;

 private:
  void confirm(std::string_view text, std::size_t end, std::vector<Hit>& hits) const;

  std::vector<std::string> literals_;  // In lower case.
  std::vector<std::uint64_t> pair_masks_;
  std::vector<std::vector<std::size_t>> by_ending_;
};

}  // namespace sshgate::output
