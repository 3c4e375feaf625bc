#include "transfer/pace.hpp"

#include <future>
#include <thread>

#include <gtest/gtest.h>

#include "transfer/right_of_way.hpp"

namespace sshgate::transfer {
namespace {

using namespace std::chrono_literals;

TEST(Pace, KeepsUnderWayWhatTheDistanceNeeds) {
  const struct {
    std::string_view why;
    std::optional<std::chrono::microseconds> round_trip;
    bool beside_commands;
    std::size_t stripes;
    std::uint64_t depth_kib;
  } cases[] = {
      {"an unknown distance counts as far", std::nullopt, true, 8, 2048},
      {"a near host needs few channels", 100us, false, 2, 1024},
      {"and has short queues beside commands", 100us, true, 2, 256},
      {"but never shorter than the distance needs", 2ms, true, 2, 1024},
      {"channels grow with the distance", 10ms, false, 5, 2048},
      {"up to a limit", 300ms, true, 8, 2048},
  };
  for (const auto& row : cases) {
    const auto pace = pace_for(row.round_trip, row.beside_commands);
    EXPECT_EQ(pace.stripes, row.stripes) << row.why;
    EXPECT_EQ(pace.depth, row.depth_kib << 10U) << row.why;
    EXPECT_EQ(kPieceBytes % pace.piece, 0) << row.why;
  }
}

TEST(RightOfWay, ATransferWaitsForTheLastCommand) {
  RightOfWay way{1h};
  EXPECT_FALSE(way.give_way());
  auto first = way.claim();
  auto second = way.claim();
  auto transfer = std::async(std::launch::async, [&] { std::ignore = way.give_way(); });
  first.reset();
  EXPECT_EQ(transfer.wait_for(50ms), std::future_status::timeout);
  second.reset();
  transfer.get();
}

TEST(RightOfWay, ALongCommandStarvesNoTransferAndHidesNoLaterOne) {
  RightOfWay way{5ms};
  const auto endless = way.claim();
  std::ignore = way.give_way();
  std::this_thread::sleep_for(5ms);
  const auto start = Clock::now();
  const auto later = way.claim();
  std::ignore = way.give_way();
  EXPECT_GE(Clock::now() - start, 5ms);
}

}  // namespace
}  // namespace sshgate::transfer
