// Finds passwords that programs take as arguments, such as `mysql -pX` and `curl -u a:X`.
#pragma once

#include <span>

#include "output/secrets/shapes.hpp"

namespace sshgate::output {

void find_password_arguments(std::string_view command, std::vector<Span>& spans);

// The names whose sighting in output is worth a look at its line.
[[nodiscard]] std::span<const char* const> programs_given_passwords();

// The same search in the one line of output where a program's name was sighted, as `ps` and
// `crontab -l` print them. Returns the position up to which no other sighting needs a look.
std::size_t find_passwords_in_line(const Shape& program, const Sighting& seen,
                                   std::vector<Span>& spans);

}  // namespace sshgate::output
