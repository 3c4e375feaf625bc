// Words the next step on a shell as its caller would write it: a command line, or a tool call.
#pragma once

#include <string>
#include <string_view>

#include <fmt/core.h>

#include "api/request.hpp"

namespace sshgate::ops::shells {

class Hints {
 public:
  Hints(api::Via via, std::string_view shell) : as_tool_(via == api::Via::mcp), shell_(shell) {}

  [[nodiscard]] std::string flag(std::string_view name) const {
    return as_tool_ ? fmt::format("{}=true", name) : fmt::format("--{}", name);
  }

  [[nodiscard]] std::string read() const { return invocation("read", ""); }

  [[nodiscard]] std::string send_flag(std::string_view name) const {
    return invocation("send", ' ' + flag(name));
  }

  [[nodiscard]] std::string send_answer() const {
    return invocation("send", as_tool_ ? " command=ANSWER" : " -- ANSWER");
  }

 private:
  [[nodiscard]] std::string invocation(std::string_view verb, std::string_view rest) const {
    return as_tool_ ? fmt::format("`ssh_shell action={} shell={}{}`", verb, shell_, rest)
                    : fmt::format("`sshgate shell {} {}{}`", verb, shell_, rest);
  }

  bool as_tool_;
  std::string_view shell_;
};

}  // namespace sshgate::ops::shells
