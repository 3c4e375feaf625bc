// What the login tests expect of a call.
#pragma once

#include <gmock/gmock.h>

#include "base/text.hpp"
#include "support/gateway.hpp"

namespace sshgate::test {

using testing::HasSubstr;
using testing::Not;

MATCHER_P2(Says, exit_code, text, "") {
  return arg.exit_code == exit_code && contains(arg.out + arg.err, text);
}

inline Finished echo_on(const Gateway& gateway, const std::string& host) {
  return gateway.call({"run", host, "--", "echo reached"});
}

inline auto Reaches() { return Says(0, "reached"); }

inline std::size_t count_in(std::string_view text, std::string_view part) {
  const auto lines = split(text, '\n');
  return static_cast<std::size_t>(
      std::ranges::count_if(lines, [&](auto line) { return contains(line, part); }));
}

}  // namespace sshgate::test
