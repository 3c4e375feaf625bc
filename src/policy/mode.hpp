// The verdicts, and the modes that give one where no guard or rule does.
#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace sshgate::policy {

enum class Verdict { allow, ask, deny };              // Ordered: the greater one wins.
enum class Mode { trusted, ask, read_only, locked };  // Ordered: the greater one is stricter.

inline constexpr std::array<std::string_view, 3> kVerdictNames = {"allow", "ask", "deny"};
inline constexpr std::array<std::string_view, 4> kModeNames = {"trusted", "ask", "read-only",
                                                               "locked"};

constexpr std::string_view name_of(Verdict verdict) {
  return kVerdictNames.at(static_cast<std::size_t>(verdict));
}

constexpr std::string_view name_of(Mode mode) {
  return kModeNames.at(static_cast<std::size_t>(mode));
}

constexpr std::optional<Verdict> verdict_named(std::string_view name) {
  for (const Verdict verdict : {Verdict::allow, Verdict::ask, Verdict::deny}) {
    if (name_of(verdict) == name) return verdict;
  }
  return std::nullopt;
}

constexpr std::optional<Mode> mode_named(std::string_view name) {
  for (std::size_t index = 0; index < kModeNames.size(); ++index) {
    if (kModeNames.at(index) == name) return static_cast<Mode>(index);
  }
  return std::nullopt;
}

}  // namespace sshgate::policy
