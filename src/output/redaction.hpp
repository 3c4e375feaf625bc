// What counts as a secret in text.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace sshgate::output {

inline constexpr std::string_view kRedacted = "«REDACTED»";

class SecretFinder;

// Immutable and cheap to copy.
class Redaction {
 public:
  // The built-in shapes alone.
  Redaction();

  // The built-in shapes, the operator's RE2 patterns and the exact values of known secrets.
  [[nodiscard]] static Result<Redaction> with(const std::vector<std::string>& patterns,
                                              const std::vector<std::string>& secrets);

  // For a whole text, such as a file's contents or a message. Lines keep their numbers. Adds the
  // number of secrets masked to `count`, if given. A Redactor does the same for a stream.
  [[nodiscard]] std::string mask(std::string_view text, std::size_t* count = nullptr) const;

  // Also knows how passwords are given on command lines (`mysql -pX`, `curl -u a:X`).
  [[nodiscard]] std::string mask_command(std::string_view command) const;

 private:
  friend class Redactor;
  std::shared_ptr<const SecretFinder> finder_;
};

}  // namespace sshgate::output
