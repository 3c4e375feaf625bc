// What a recursive grep leaves out of the tree that it is given.
#pragma once

#include <string>
#include <vector>

#include "policy/analysis/field.hpp"

namespace sshgate::policy {

// The patterns of its --include options, if it reads no file by another name. Else empty.
[[nodiscard]] std::vector<std::string> names_searched_by(Fields words);

// Whether it prints only lines that hold a given word, so that it cannot print a key in passing.
[[nodiscard]] bool searches_for_a_word(Fields words);

}  // namespace sshgate::policy
