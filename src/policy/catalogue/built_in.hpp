// The text of data/commands/, cut into entries without parsing it.
#pragma once

#include <string_view>
#include <vector>

namespace sshgate::policy::catalogue {

struct EntryText {
  std::string_view names;  // The key: programs with spaces between them.
  std::string_view yaml;   // A mapping with that one key.
};

[[nodiscard]] std::vector<EntryText> built_in_entries();

}  // namespace sshgate::policy::catalogue
