// Finds all the secrets in a run of whole lines.
#pragma once

#include <memory>

#include "base/result.hpp"
#include "output/secrets/literal_scanner.hpp"
#include "output/secrets/shapes.hpp"

namespace re2 {
class RE2;
}

namespace sshgate::output {

// What earlier lines of a stream mean for later ones.
struct ScanState {
  bool binary = false;  // Only known secrets are looked for.
  bool in_private_key = false;
};

// Immutable.
class SecretFinder {
 public:
  using Patterns = std::vector<std::shared_ptr<const re2::RE2>>;

  [[nodiscard]] static Result<Patterns> compile(const std::vector<std::string>& patterns);
  SecretFinder(Patterns patterns, const std::vector<std::string>& secrets);

  // Sorted, and apart from each other.
  [[nodiscard]] std::vector<Span> find(std::string_view text, ScanState& state,
                                       TextKind kind = TextKind::output) const;

  // How much of an unfinished line can be shown without showing the start of a secret.
  [[nodiscard]] std::size_t settled_length(std::string_view line) const;

 private:
  void find_patterns(std::string_view text, std::vector<Span>& spans) const;

  Patterns patterns_;
  std::vector<std::string> secrets_;
  LiteralScanner scanner_;  // Of the built-in shapes' literals, then of secrets_.
};

}  // namespace sshgate::output
