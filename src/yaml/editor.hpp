// Changes values in a YAML file and leaves the rest of its text as it was written.
#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/json.hpp"
#include "base/result.hpp"

namespace sshgate::yaml {

// Keys of mappings and positions in sequences, from the top: {"rules", 2U, "action"}.
using Path = std::vector<std::variant<std::string, std::size_t>>;

// Collects any number of changes, and applies them at once in text(). Comments (but
// for those within what is removed), order, quoting, flow style, CRLF and a BOM survive.
class Editor {
 public:
  [[nodiscard]] static Result<Editor> open(std::string_view text, std::string_view file_name);

  // Replaces a value or adds a key, making the mappings on the way to it.
  [[nodiscard]] Result<> set(const Path& path, json::value value);

  // Adds an item to the sequence at `path`, making it if need be.
  [[nodiscard]] Result<> append(const Path& path, json::value value);

  // Removes a key or an item, if it is there.
  void remove(const Path& path);

  // The file with the changes spliced in, proven by parsing to hold exactly what was asked for.
  // Fails where that cannot be, as when an anchor shares the changed value with another place.
  [[nodiscard]] Result<std::string> text() const;

 private:
  Editor() = default;
  [[nodiscard]] Result<json::value*> make(const Path& path);

  std::string original_;
  std::string file_name_;
  json::value wanted_;
};

}  // namespace sshgate::yaml
