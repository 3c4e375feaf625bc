#include "transfer/pace.hpp"

#include <algorithm>
#include <bit>

namespace sshgate::transfer {
namespace {

constexpr std::uint64_t kBytesPerMicrosecond = 1000;  // The rate that distance should not hinder.
constexpr std::uint64_t kServerWindow = 2 * kPieceBytes;
constexpr std::uint64_t kSmallestPiece = kPieceBytes / 4;
constexpr std::uint64_t kFewestStripes = 2;  // One works while the other waits for a disk.
constexpr std::uint64_t kMostStripes = 8;

}  // namespace

Pace pace_for(std::optional<std::chrono::microseconds> round_trip, bool beside_commands) {
  const auto wanted = round_trip
                          ? static_cast<std::uint64_t>(round_trip->count()) * kBytesPerMicrosecond
                          : kMostStripes * kServerWindow;
  const auto stripes =
      std::clamp((wanted + kServerWindow - 1) / kServerWindow, kFewestStripes, kMostStripes);
  const auto depth = std::clamp(std::bit_ceil(wanted / stripes),
                                beside_commands ? kSmallestPiece : kPieceBytes, kServerWindow);
  return {.stripes = stripes, .depth = depth, .piece = std::max(depth / 2, kSmallestPiece)};
}

}  // namespace sshgate::transfer
