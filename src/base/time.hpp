// Clocks, deadlines, and durations as people write them.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace sshgate {

using Clock = std::chrono::steady_clock;
using Duration = std::chrono::milliseconds;
using Deadline = Clock::time_point;
inline constexpr Deadline kNoDeadline = Deadline::max();

// Reads "500ms", "30s", "1.5m", "1h" or "7d". A bare number is seconds, and from 1000 up is
// refused, since some tools count in milliseconds.
[[nodiscard]] Result<Duration> parse_duration(std::string_view text);

// The largest unit that keeps the figure readable: "250ms", "45s", "12m".
[[nodiscard]] std::string format_duration(Duration duration);

[[nodiscard]] Duration elapsed_since(Clock::time_point start);

// Wall-clock time, for what is stored or shown.
[[nodiscard]] std::int64_t unix_time_ms();
[[nodiscard]] std::string format_time(std::int64_t unix_ms);  // RFC 3339, UTC.

}  // namespace sshgate
