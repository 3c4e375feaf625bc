// What the tests of `run` share.
#pragma once

#include <gmock/gmock.h>

#include "base/os/file.hpp"
#include "base/text.hpp"
#include "support/gateway.hpp"

namespace sshgate::test {

using testing::HasSubstr;
using testing::Not;
using Words = Gateway::Words;

// One server, known to a gateway as "web".
struct OneHost {
  explicit OneHost(SshdOptions options = {}, const std::string& extra = "")
      : server(std::move(options)) {
    gateway.add_host("web", server, extra);
  }

  static Words words(const std::string& line, Words options = {}) {
    options.insert(options.begin(), {"run", "web"});
    options.insert(options.end(), {"--", line});
    return options;
  }

  Finished run(const std::string& line, Words options = {}) const {
    return gateway.call(words(line, std::move(options)));
  }

  json::object json(const std::string& line, Words options = {}) const {
    return gateway.json(words(line, std::move(options)));
  }

  Sshd server;
  Gateway gateway;
};

inline Finished call_with_input(const Gateway& gateway, const Words& words, std::string input) {
  auto invocation = gateway.invocation(words);
  invocation.input = std::move(input);
  return run_program(invocation);
}

// Whether the process with this id, as a command printed it, is there and no zombie.
inline bool is_running(std::string_view pid) {
  if (!parse_integer(trim(pid))) throw std::runtime_error("not a process id: " + std::string{pid});
  const auto stat = os::read_file("/proc/" + std::string{trim(pid)} + "/stat", SIZE_MAX);
  return stat && !contains(*stat, ") Z ");
}

// Every byte value, and lines longer than a terminal takes.
inline std::string awkward_bytes() {
  std::string bytes;
  for (int byte = 0; byte < 256; ++byte) bytes += static_cast<char>(byte);
  return bytes + std::string(9000, 'x') + "\r\n" + bytes;
}

}  // namespace sshgate::test
