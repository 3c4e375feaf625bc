#include "api/frames.hpp"

#include <algorithm>
#include <random>

#include <gtest/gtest.h>

#include "support/results.hpp"

namespace sshgate::api {
namespace {

void feed(FrameDecoder& decoder, std::string_view& bytes, std::size_t most) {
  const auto space = decoder.space();
  const auto size = bytes.copy(space.data(), std::min(space.size(), most));
  decoder.filled(size);
  bytes.remove_prefix(size);
}

TEST(Frames, DoNotDependOnHowTheStreamIsSplit) {
  std::mt19937 random{1};
  for (int round = 0; round < 40; ++round) {
    std::vector<std::string> sent;
    std::string stream;
    for (int count = 0; count < 12; ++count) {
      sent.emplace_back(random() % (count % 4 == 0 ? 200'000 : 9), static_cast<char>(random()));
      stream += frame_header(FrameType::out, sent.back().size()) + sent.back();
    }
    FrameDecoder decoder;
    std::vector<std::string> received;
    for (std::string_view rest = stream; !rest.empty();) {
      feed(decoder, rest, 1 + random() % (random() % 2 == 0 ? 7 : 70'000));
      while (const auto frame = test::must(decoder.next())) received.emplace_back(frame->payload);
    }
    ASSERT_EQ(received, sent) << "round " << round;
  }
}

TEST(Frames, AnOversizedOneIsRefusedAtItsHeader) {
  FrameDecoder decoder;
  const std::string header = frame_header(FrameType::request, kMaxFrameBytes + 1);
  std::string_view rest = header;
  feed(decoder, rest, header.size());
  EXPECT_FALSE(decoder.next());
}

}  // namespace
}  // namespace sshgate::api
