// What shell text leaves behind in the shell that runs it.
#pragma once

#include <string_view>

namespace sshgate::policy::shell {

// Whether later text may mean something else for it: it may set a variable, an option, a function
// or an alias. A change of directory does not count. `only_reads` is the judgement of the text,
// which rules out the forms of `printf` and `test` that assign.
[[nodiscard]] bool may_change_meanings(std::string_view text, bool only_reads);

}  // namespace sshgate::policy::shell
