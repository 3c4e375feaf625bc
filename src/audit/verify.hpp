// Checks a log against its own hashes and its head.
#pragma once

#include "audit/chain.hpp"
#include "base/os/lines.hpp"

namespace sshgate::audit {

struct Break {
  enum class Kind { edited, removed, reordered, cut, head_lost };
  Kind kind = Kind::edited;
  std::uint64_t sequence = 0;  // The first record affected, which is also its line.
  std::string description;
};

[[nodiscard]] std::string_view name_of(Break::Kind kind);

struct Verification {
  Head intact;  // The end of the part before the first break.
  std::optional<Break> first_break;
};

// The log may be ahead of its head, as a crash between the two writes leaves it.
[[nodiscard]] Result<Verification> verify_chain(const os::FileRange& log, const Head& head);

}  // namespace sshgate::audit
