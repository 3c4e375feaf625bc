#include "output/secrets/literal_scanner.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/text.hpp"
#include "output/secrets/characters.hpp"

// A shift-or filter over pairs of bytes. Literals are spread over eight buckets. Bit b of byte k
// in a pair's mask is clear if, in some literal of bucket b, that pair is the kth of the last
// five. Shifting and or-ing the masks of consecutive pairs leaves a clear bit in the fifth byte
// only where a literal may end. Eight positions share one word, and one branch.

namespace sshgate::output {
namespace {

constexpr std::size_t kPairsCompared = 5;
constexpr std::size_t kPairSlots = 0x2000;
constexpr std::size_t kEndingSlots = 1024;
constexpr std::uint64_t kNoPairMatches = (std::uint64_t{1} << (8 * kPairsCompared)) - 1;

// Drops the bits that tell the cases apart, and enough others to stay in the first-level cache.
std::size_t pair_slot(const char* pair) {
  std::uint16_t bytes = 0;
  std::memcpy(&bytes, pair, sizeof bytes);
  return bytes & 0x1F5FU;
}

std::size_t ending_slot(const char* end) {
  const auto folded = [&](int back) { return static_cast<unsigned char>(end[-back]) | 0x20U; };
  return (folded(3) * 961 + folded(2) * 31 + folded(1)) % kEndingSlots;
}

// A short literal makes its bucket accept anything before it, so lengths are kept apart.
std::size_t bucket_of(std::size_t index, std::size_t length) {
  if (length == 3) return 0;
  if (length == 4) return 1;
  if (length == 5) return 2;
  return 3 + index % 5;
}

}  // namespace

LiteralScanner::LiteralScanner(const std::vector<std::string>& literals)
    : pair_masks_(kPairSlots, kNoPairMatches), by_ending_(kEndingSlots) {
  std::uint64_t unconstrained = 0;
  for (std::size_t index = 0; index < literals.size(); ++index) {
    const auto& literal = literals_.emplace_back(to_lower(literals[index]));
    const char* end = literal.data() + literal.size();
    by_ending_[ending_slot(end)].push_back(index);
    for (std::size_t back = 0; back < kPairsCompared; ++back) {
      const auto bit = std::uint64_t{1}
                       << (8 * (kPairsCompared - 1 - back) + bucket_of(index, literal.size()));
      if (back + 2 > literal.size()) {
        unconstrained |= bit;
      } else {
        pair_masks_[pair_slot(end - back - 2)] &= ~bit;
      }
    }
  }
  for (auto& mask : pair_masks_) mask &= ~unconstrained;
}

std::vector<LiteralScanner::Hit> LiteralScanner::scan(std::string_view text) const {
  std::vector<Hit> hits;
  const auto four_pairs = [masks = pair_masks_.data()](const char* pairs) {
    return masks[pair_slot(pairs)] << 24U | masks[pair_slot(pairs + 1)] << 16U |
           masks[pair_slot(pairs + 2)] << 8U | masks[pair_slot(pairs + 3)];
  };
  const std::size_t last = text.size() - std::min<std::size_t>(text.size(), 8);
  std::size_t at = 0;
  for (std::uint64_t carried = 0; at < last; at += 8) {
    const std::uint64_t first = four_pairs(text.data() + at);
    const std::uint64_t second = four_pairs(text.data() + at + 4);
    for (auto open = ~(carried | first | second >> 32U); open != 0;) [[unlikely]] {
      const auto position = static_cast<unsigned>(std::countl_zero(open)) / 8;
      open &= ~std::uint64_t{0} >> 8U >> (8 * position);
      confirm(text, at + position + 2, hits);
    }
    carried = second << 32U;
  }
  for (std::size_t end = at + 2; end <= text.size(); ++end) confirm(text, end, hits);
  return hits;
}

void LiteralScanner::confirm(std::string_view text, std::size_t end, std::vector<Hit>& hits) const {
  if (end < kShortestLiteral) return;
  for (const std::size_t index : by_ending_[ending_slot(text.data() + end)]) {
    const std::string& literal = literals_[index];
    if (ends_with_folded(std::string_view(text.begin(), text.begin() + end), literal)) {
      hits.push_back({index, end - literal.size(), end});
    }
  }
}

}  // namespace sshgate::output
