// Turns an entry's example into the words that it stands for.
#pragma once

#include <string_view>
#include <vector>

#include "policy/catalogue/catalogue.hpp"

namespace sshgate::policy {

// Spaces part the words, and '...' or "..." quotes. Outside quotes, `*`, `?` or `[` makes a glob.
// `$x` is unknown words, `"$x"` one such word, and `/srv/$x` an operand. There is no other syntax.
[[nodiscard]] std::vector<Argument> example_words(std::string_view example);

}  // namespace sshgate::policy
