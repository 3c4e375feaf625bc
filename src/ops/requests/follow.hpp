// Follows a request that has started: to its end, a line of its output, or an open port.
#pragma once

#include <cstdint>
#include <optional>

#include "gate/call.hpp"
#include "output/query.hpp"

namespace sshgate::ops::requests {

// With neither, the goal is the end.
struct Goal {
  std::optional<output::LineFilter> line;
  std::optional<std::uint16_t> port;

  [[nodiscard]] static Result<Goal> from(const gate::Call& call);
  [[nodiscard]] bool is_the_end() const { return !line && !port; }
};

// The answer holds only the output that the caller's session has not been given yet.
[[nodiscard]] Result<api::Answer> follow(gate::Call& call, const Goal& goal);

}  // namespace sshgate::ops::requests
