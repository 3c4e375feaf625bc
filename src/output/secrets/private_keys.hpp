// Finds the body of a private key, the one secret that spans lines.
#pragma once

#include "output/secrets/shapes.hpp"

namespace sshgate::output {

struct KeyEnd {
  std::size_t at = 0;
  bool open = false;  // The text ended first, so the next one continues the key.
};

// Where the body begins, if the sighting is a key's header.
[[nodiscard]] std::optional<std::size_t> key_body_after(const Sighting& seen);

// Adds a span for each line of the body from `at` on, so that lines keep their numbers. A line
// that cannot be part of a key ends it: a header quoted in a program hides nothing.
KeyEnd find_key_body(std::string_view text, std::size_t at, std::vector<Span>& spans);

}  // namespace sshgate::output
