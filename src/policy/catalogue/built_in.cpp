#include "policy/catalogue/built_in.hpp"

#include "base/text.hpp"

namespace sshgate::policy::catalogue {

// An entry starts at each line that is neither indented nor a comment.
std::vector<EntryText> built_in_entries() {
  using namespace std::string_view_literals;
  static constexpr std::string_view kText =
#include "commands.inc"
      ""sv;
  std::vector<EntryText> entries;
  for (const auto line : split(kText, '\n')) {
    if (line.empty() || line.front() == '#') continue;
    if (line.front() != ' ')
      entries.push_back({.names = line.substr(0, line.find(':')), .yaml = line});
    auto& yaml = entries.back().yaml;
    yaml = {yaml.begin(), line.end()};
  }
  return entries;
}

}  // namespace sshgate::policy::catalogue
