// What `write` and `edit` share: replacing one file, with a diff, a backup and a check.
#pragma once

#include <optional>
#include <string>

#include "ops/files/site.hpp"

namespace sshgate::ops::files {

struct Rewrite {
  Place place;
  std::optional<std::string> old_bytes;  // Unless it is too large or may not be read.
  std::string bytes;
  std::optional<std::uint16_t> mode;
  bool changes = true;  // Never decided by a secret, or it would confirm a guess.
  std::string diff;     // The old secrets are masked; the caller's own text is not.
  bool caller_sees_diff = true;
};

// Reads the file. Sets `place.info` to what was read.
[[nodiscard]] Result<std::string> load_for_rewrite(Site& site, Place& place);

// The `check` argument's effect, if there is one.
[[nodiscard]] Result<> state_check(Site& site);

// Has the gate judge what was prepared, and carries it out.
[[nodiscard]] Result<api::Answer> rewrite(Site& site, const Result<Rewrite>& prepared);

}  // namespace sshgate::ops::files
