// Reads YAML into a tree whose errors say where in the file they are.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace sshgate::yaml {

inline constexpr std::size_t kMaxFileBytes = std::size_t{16} << 20U;
inline constexpr std::size_t kMaxDepth = 64;
inline constexpr std::size_t kMaxValues = 1'000'000;  // Counting what aliases repeat.

struct Document;
struct Value;

// A cheap handle that keeps its document alive. Aliases and `<<` merges are already followed.
// Errors have the code `invalid`, name the file, line, column and key, and never quote a value.
class Node {
 public:
  // An empty file is a null node. Duplicate keys, tags and a second document are errors.
  [[nodiscard]] static Result<Node> parse(std::string_view text, std::string_view file_name);

  [[nodiscard]] bool exists() const { return value_ != nullptr; }  // Written, even if as null.
  [[nodiscard]] bool is_null() const;                              // Missing, empty, ~ or null.
  [[nodiscard]] bool is_scalar() const;
  [[nodiscard]] bool is_sequence() const;
  [[nodiscard]] bool is_mapping() const;

  [[nodiscard]] std::string_view key() const;  // Under which its mapping holds it.
  [[nodiscard]] std::size_t line() const;      // From 1; for a missing node, its mapping's.
  [[nodiscard]] std::size_t column() const;

  // The value under `key`, which does not exist() if this is no mapping or lacks it. Linear time.
  [[nodiscard]] Node operator[](std::string_view key) const;

  // A null node gives the empty value, or the fallback; one of another type is an error.
  [[nodiscard]] Result<std::string> text() const;
  [[nodiscard]] Result<bool> flag(bool fallback = false) const;
  [[nodiscard]] Result<std::optional<std::int64_t>> integer(
      std::int64_t least = std::numeric_limits<std::int64_t>::min(),
      std::int64_t most = std::numeric_limits<std::int64_t>::max()) const;
  [[nodiscard]] Result<std::vector<std::string>> texts() const;  // One scalar is a list of one.
  [[nodiscard]] Result<std::vector<Node>> items() const;         // Of a sequence.
  [[nodiscard]] Result<std::vector<Node>> entries() const;       // Of a mapping: see key().

  // The one of `choices` that the text is, in any letter case; empty for a null node.
  [[nodiscard]] Result<std::string> one_of(const std::vector<std::string>& choices) const;

  // Fails unless this is null or a mapping with no other keys. The error suggests a near one.
  [[nodiscard]] Result<> only_keys(std::initializer_list<std::string_view> known) const;

  // "policy.yaml, line 3, column 5: " and the cause, at the value or at its key.
  [[nodiscard]] Error error(std::string_view cause, std::string next_step = {}) const;
  [[nodiscard]] Error key_error(std::string_view cause, std::string next_step = {}) const;
  // Its first word: `password:hunter2`, typed without the space, is a key that holds a secret.
  [[nodiscard]] std::string quoted_key() const;
  [[nodiscard]] Error unknown_key_error(const std::vector<std::string>& known) const;

 private:
  Node(std::shared_ptr<const Document> document, const Value* value, const Value* place)
      : document_(std::move(document)), value_(value), place_(place) {}

  [[nodiscard]] std::string_view key_stem() const;
  [[nodiscard]] Failure must_be(std::string_view what) const;
  [[nodiscard]] std::vector<Node> children() const;

  std::shared_ptr<const Document> document_;
  const Value* value_;
  const Value* place_;  // value_, or for a missing node the nearest that is there.
};

}  // namespace sshgate::yaml
