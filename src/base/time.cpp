#include "base/time.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/utf8.hpp"

namespace sshgate {
namespace {

struct TimeUnit {
  std::string_view suffix;
  Duration length;
};

constexpr std::array kTimeUnits = {
    TimeUnit{"d", std::chrono::days{1}}, TimeUnit{"h", std::chrono::hours{1}},
    TimeUnit{"m", std::chrono::minutes{1}}, TimeUnit{"s", std::chrono::seconds{1}},
    TimeUnit{"ms", Duration{1}}};
constexpr Duration kLongestDuration = std::chrono::days{3650};

}  // namespace

Result<Duration> parse_duration(std::string_view text) {
  const std::string written = to_lower(trim(text));
  const char* const end = written.data() + written.size();
  double amount = 0;
  const auto [rest, error] = std::from_chars(written.data(), end, amount, std::chars_format::fixed);
  const auto suffix = trim({rest, end});
  const auto* unit = std::find_if(kTimeUnits.begin(), kTimeUnits.end(), [&](const auto& known) {
    return known.suffix == (suffix.empty() ? "s" : suffix);
  });
  if (error != std::errc{} || unit == kTimeUnits.end() || !std::isfinite(amount) || amount < 0) {
    return fail(ErrorCode::invalid, fmt::format("{} is not a duration", quote(text)),
                "write it like 500ms, 30s, 5m or 1h");
  }
  if (suffix.empty() && amount >= 1000) {
    return fail(ErrorCode::invalid, fmt::format("{} could be seconds or milliseconds", written),
                fmt::format("write {0}s or {0}ms", written));
  }
  const double milliseconds = std::ceil(amount * static_cast<double>(unit->length.count()));
  if (milliseconds > static_cast<double>(kLongestDuration.count())) {
    return fail(ErrorCode::invalid, fmt::format("{} is longer than ten years", quote(text)),
                "give a shorter duration");
  }
  return Duration{static_cast<Duration::rep>(milliseconds)};
}

std::string format_duration(Duration duration) {
  for (const auto& [suffix, length] : kTimeUnits) {
    const bool exact = duration >= length && duration % length == Duration::zero();
    if (exact || duration >= 3 * length) return fmt::format("{}{}", duration / length, suffix);
  }
  return "0s";
}

Duration elapsed_since(Clock::time_point start) {
  return std::chrono::duration_cast<Duration>(Clock::now() - start);
}

std::int64_t unix_time_ms() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<Duration>(now).count();
}

std::string format_time(std::int64_t unix_ms) {
  const std::chrono::sys_time<Duration> moment{Duration{unix_ms}};
  const auto midnight = std::chrono::floor<std::chrono::days>(moment);
  const std::chrono::year_month_day date{midnight};
  const std::chrono::hh_mm_ss time{moment - midnight};
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     time.hours().count(), time.minutes().count(), time.seconds().count(),
                     time.subseconds().count());
}

}  // namespace sshgate
