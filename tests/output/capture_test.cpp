#include "output/capture.hpp"

#include <future>

#include <gmock/gmock.h>

#include "base/utf8.hpp"
#include "crypto/sha256.hpp"

namespace sshgate::output {
namespace {

TEST(Capture, ForwardsRedactedBytesAndHashesThem) {
  std::string forwarded[2];
  Capture capture{{.forward = [&](Stream stream, std::string_view bytes) {
    forwarded[static_cast<int>(stream)] += bytes;
  }}};
  capture.write(Stream::out, "a \xff token=ab");
  capture.write(Stream::err, "warning\n");
  capture.write(Stream::out, "c1\nend");
  capture.finish();

  const auto [out, err] = capture.snapshot();
  EXPECT_EQ(forwarded[0], "a \xff token=«REDACTED»\nend");
  EXPECT_EQ(forwarded[1], "warning\n");
  EXPECT_EQ(out.sha256, crypto::sha256_hex(forwarded[0]));
  EXPECT_EQ(out.redactions, 1);
  EXPECT_EQ(err.text, "warning\n");
  EXPECT_FALSE(out.cut || out.truncated);
}

TEST(Capture, MasksBeforeItCuts) {
  std::string forwarded;
  Capture capture{
      {.max_bytes = 10, .forward = [&](Stream, std::string_view bytes) { forwarded += bytes; }}};
  capture.write(Stream::out, "db://u:abcdef@h\n");
  capture.write(Stream::out, "more\n");
  capture.finish();
  EXPECT_EQ(forwarded, "db://u:«R");
  EXPECT_TRUE(capture.snapshot().out.cut);
}

TEST(Capture, ForwardsAPromptWhileTheCommandWaits) {
  std::promise<std::string> forwarded;
  Capture capture{{.forward = [&](Stream, std::string_view bytes) {
    forwarded.set_value(std::string{bytes});
  }}};
  capture.write(Stream::err, "Name: ");
  auto prompt = forwarded.get_future();
  ASSERT_EQ(prompt.wait_for(std::chrono::seconds{30}), std::future_status::ready);
  EXPECT_EQ(prompt.get(), "Name: ");
}

TEST(Excerpt, KeepsHeadAndTailAndStatesTheRest) {
  for (const std::size_t size : {20'000U, 70'000U, 500'000U}) {
    std::string text = "start";
    while (text.size() < size) text += "é€";
    text += "end";
    Ends ends;
    for (std::size_t at = 0; at < text.size(); at += 1000) ends.append(text.substr(at, 1000));

    const auto [excerpt, truncated] = ends.excerpt({});
    const std::size_t note = excerpt.find("\n[... ");
    const std::size_t tail = excerpt.find("...]\n") + 5;
    EXPECT_TRUE(truncated && is_valid_utf8(excerpt));
    EXPECT_LE(excerpt.size(), kAnswerBytes);
    EXPECT_TRUE(text.starts_with(excerpt.substr(0, note)) && text.ends_with(excerpt.substr(tail)));
    EXPECT_EQ(note + std::stoul(excerpt.substr(note + 6)) + excerpt.size() - tail, text.size());
  }
  EXPECT_FALSE(excerpt_of(std::string(kAnswerBytes, 'x'), {}).truncated);
}

TEST(Excerpt, TidiesTextForAModel) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"\x1b[1;31mred\x1b[0m \x1b]0;title\a\x1b(Bplain\n", "red plain\n"},
      {"10%\r50%\r100%\r\ndone\r\n", "100%\ndone\n"},
      {"1/3\x1b[2K\x1b[1G3/3\n", "3/3\n"},
      {"ab\bc", "ac"},
      {"cut \x1b[", "cut "},
      {"1\n1\n1\n1\n1\n", "1\n1\n1\n1\n1\n"},
      {"retrying soon\nretrying soon\nretrying soon\nretrying soon\nok",
       "retrying soon\n[repeated 3 more times]\nok"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(tidy(text), expected);
}

}  // namespace
}  // namespace sshgate::output
