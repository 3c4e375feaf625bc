// The parsed form of a YAML file, with each value's place in the text. Private to this folder.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace sshgate::yaml {

struct Span {
  std::uint32_t begin = 0;  // In bytes from the start of the file.
  std::uint32_t end = 0;    // A block collection ends where its last value does.
  std::uint32_t line = 1;
  std::uint32_t column = 1;
};

struct Value {
  enum class Type { null, scalar, sequence, mapping };

  Type type = Type::null;
  bool is_flow = false;   // In brackets or braces.
  bool is_plain = false;  // A scalar without quotes.
  bool is_alias = false;  // Its children stand elsewhere in the text.
  Span span;
  Span key_span;
  std::string key;
  std::string text;
  std::vector<const Value*> children;  // As written, with a `<<` entry if there is one.
  std::vector<const Value*> merged;    // What `<<` brings in and `children` do not override.
  std::size_t weight = 1;              // How many values it holds with aliases expanded.
  std::size_t height = 1;

  [[nodiscard]] bool is_merge() const { return key == "<<"; }

  // Children as readers see them.
  [[nodiscard]] std::vector<const Value*> members() const;
};

struct Document {
  std::string file_name;
  std::deque<Value> values;  // The first is the root.

  [[nodiscard]] Error error_at(const Span& span, std::string_view cause,
                               std::string next_step = {}) const;
};

// Values point at each other, so the document is filled where it will stay.
[[nodiscard]] Result<> parse_document(std::string_view text, Document& document);

}  // namespace sshgate::yaml
