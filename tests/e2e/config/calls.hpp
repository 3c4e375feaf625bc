// Short forms for the tests of this folder.
#pragma once

#include <gmock/gmock.h>

#include "support/gateway.hpp"

namespace sshgate::test {

using testing::HasSubstr;
using testing::Not;

// stdout and stderr of a call that must exit with `exit_code`.
inline std::string said(const Gateway& gateway, const Gateway::Words& words, int exit_code = 0,
                        std::optional<std::string> input = std::nullopt) {
  auto invocation = gateway.invocation(words);
  invocation.input = std::move(input);
  const Finished finished = run_program(invocation);
  EXPECT_EQ(finished.exit_code, exit_code) << testing::PrintToString(words) << finished;
  return finished.out + finished.err;
}

// Sets a passphrase, after which plain calls are an agent's. The result makes one the operator's.
inline std::string protect(const Gateway& gateway) {
  const std::string option =
      "--passphrase-file=" + gateway.workspace().write("pass", "open sesame\n");
  said(gateway, {"init", option});
  return option;
}

}  // namespace sshgate::test
