// Runs other programs as a user of the gateway would, with `sshgate` on PATH.
#pragma once

#include "base/os/file.hpp"
#include "base/os/process.hpp"
#include "support/gateway.hpp"
#include "support/locations.hpp"

namespace sshgate::test {

// `more_path` ends in a colon.
inline Finished run_beside(const Gateway& gateway, std::vector<std::string> argv,
                           const std::string& more_path = "") {
  auto invocation = gateway.invocation({});
  invocation.argv = std::move(argv);
  invocation.environment["PATH"] = more_path + os::parent_of(program_path("sshgate")) + ':' +
                                   os::environment_variable("PATH").value_or("");
  return Child{invocation}.finish(std::chrono::seconds{170});
}

}  // namespace sshgate::test
