#include "base/time.hpp"

#include <gtest/gtest.h>

#include "support/results.hpp"

namespace sshgate {
namespace {

TEST(Duration, ReadsEachUnit) {
  const std::pair<std::string_view, int> cases[] = {
      {"500ms", 500}, {"30s", 30'000},    {"30", 30'000},   {"30.0", 30'000},
      {"0.5", 500},   {" 5 M ", 300'000}, {"999", 999'000}, {"1h", 3'600'000}};
  for (const auto& [text, milliseconds] : cases) {
    EXPECT_EQ(test::must(parse_duration(text)).count(), milliseconds) << text;
  }
}

TEST(Duration, RefusesWhatIsNotClearlyOne) {
  for (const auto* text : {"", "s", "-1s", "nan", "inf", "1e3", "5 weeks", "99999d"}) {
    EXPECT_FALSE(parse_duration(text)) << text;
  }
  EXPECT_EQ(test::error_of(parse_duration("5000")).next_step, "write 5000s or 5000ms");
}

TEST(Time, FormatsForPeople) {
  EXPECT_EQ(format_duration(Duration{1500}), "1500ms");
  EXPECT_EQ(format_duration(Duration{60'000}), "1m");
  EXPECT_EQ(format_time(951'782'400'007), "2000-02-29T00:00:00.007Z");
}

}  // namespace
}  // namespace sshgate
