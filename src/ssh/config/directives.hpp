// The lines of one ssh_config file, split as OpenSSH splits them. No I/O.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace sshgate::ssh {

struct Directive {
  std::string keyword;  // In lower case.
  std::vector<std::string> words;
  std::string rest;   // The same, as written.
  std::string place;  // "FILE:LINE", for the operator.

  std::vector<std::vector<Directive>> included;  // The files of an Include.

  // `fault` must not quote the file, which agents may not read.
  [[nodiscard]] Failure error(std::string_view fault) const;
};

[[nodiscard]] Result<std::vector<Directive>> parse_directives(std::string_view bytes,
                                                              std::string_view file_name);

}  // namespace sshgate::ssh
