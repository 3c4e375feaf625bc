#include "remote/posix/end_marker.hpp"

#include <gtest/gtest.h>

namespace sshgate::remote::posix {
namespace {

std::string passed_on(EndMarker& marker, const std::string& heard, std::size_t piece) {
  std::string output;
  for (std::size_t at = 0; at < heard.size(); at += piece) {
    auto part = heard.substr(at, piece);
    marker.feed(part, at + piece >= heard.size());
    output += part;
  }
  return output;
}

TEST(EndMarker, IsTakenOutAndItsLookalikesAreNotHoweverBytesAreSplit) {
  const std::string lookalikes =
      "T:ended:1:\036U:ended:1:\036T:ended:1234:\036T:ended:1x\036\036T:ended:12";
  for (std::size_t piece = 1; piece < 2 * lookalikes.size(); ++piece) {
    EndMarker unended{"T"};
    EXPECT_EQ(passed_on(unended, lookalikes, piece), lookalikes) << piece;
    EXPECT_EQ(unended.exit_code(), std::nullopt) << piece;

    EndMarker ended{"T"};
    EXPECT_EQ(passed_on(ended, lookalikes + "\036T:ended:137:late\036", piece),
              lookalikes + "late\036")
        << piece;
    EXPECT_FALSE(ended.output_ended()) << piece;
    EXPECT_EQ(passed_on(ended, "later\036T:ended::", piece), "later") << piece;
    EXPECT_TRUE(ended.output_ended()) << piece;
    EXPECT_EQ(ended.exit_code(), 137) << piece;
  }
}

TEST(EndMarker, HoldsNoTextBack) {
  EndMarker marker{"T"};
  std::string prompt = "Go on? T";
  marker.feed(prompt, false);
  EXPECT_EQ(prompt, "Go on? T");
}

}  // namespace
}  // namespace sshgate::remote::posix
