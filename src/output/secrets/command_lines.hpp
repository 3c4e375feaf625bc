// Finds passwords that programs take as arguments, such as `mysql -pX` and `curl -u a:X`.
#pragma once

#include "output/secrets/shapes.hpp"

namespace sshgate::output {

void find_password_arguments(std::string_view command, std::vector<Span>& spans);

}  // namespace sshgate::output
