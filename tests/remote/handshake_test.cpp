#include "remote/posix/handshake.hpp"

#include <gmock/gmock.h>

namespace sshgate::remote::posix {
namespace {

struct Heard {
  Stream stream;
  std::string bytes;
};

struct Transcript {
  std::string sent;
  std::string out;
  std::string err;
};

Transcript play(Handshake& handshake, const std::vector<Heard>& script,
                std::size_t piece = 1 << 20) {
  Transcript transcript;
  for (const auto& [stream, bytes] : script) {
    for (std::size_t at = 0; at < bytes.size(); at += piece) {
      auto part = bytes.substr(at, piece);
      handshake.feed(stream, part);
      (stream == Stream::out ? transcript.out : transcript.err) += part;
      transcript.sent += std::exchange(handshake.outbox(), {});
    }
  }
  return transcript;
}

const Heard kOutReady{Stream::out, "T:ready:4321b:"};
const Heard kErrReady{Stream::err, "T:ready:stderr:"};
const Heard kPrompt{Stream::err, "T:password::"};

TEST(Handshake, DropsNoiseAndKeepsOutputHoweverBytesAreSplit) {
  for (const std::size_t piece : {1, 2, 7, 100000}) {
    Handshake handshake{"T", {.text = "id"}};
    const auto transcript = play(handshake,
                                 {{Stream::out, std::string(5000, 'x') + "welcome: 1:2:\n"},
                                  kOutReady,
                                  {Stream::err, "warning\nT:ready:stderr:"},
                                  {Stream::out, "T:started:.:T:ready:9:out"},
                                  {Stream::err, "late noiseT:started:stderr:T:password::"}},
                                 piece);
    EXPECT_EQ(transcript.out, "T:ready:9:out");
    EXPECT_EQ(transcript.err, "T:password::");
    EXPECT_EQ(std::ranges::count(transcript.sent, '\n'), 1);
    EXPECT_THAT(handshake.process_groups(), testing::ElementsAre(4321));
  }
}

TEST(Handshake, SendsNothingUntilBothStreamsAreReady) {
  const std::pair<std::string, std::vector<Heard>> cases[] = {
      {"stdout alone", {kOutReady}},
      {"stderr alone", {kErrReady}},
      {"another token", {{Stream::out, "U:ready:5:U:ready:stderr:"}}},
      {"a forced command that echoes the request", {{Stream::out, bootstrap({.token = "T"})}}},
      {"a prompt that we did not ask for", {kPrompt}},
  };
  for (const auto& [why, script] : cases) {
    Handshake handshake{"T", {.text = "id", .elevation = Elevation{.password = "hunter2"}}};
    EXPECT_EQ(play(handshake, script).sent, "") << why;
  }
}

TEST(Handshake, NeverReportsAGroupThatMeansEveryone) {
  for (const std::string group : {"0", "1", "-1", "", "x"}) {
    Handshake handshake{"T", {.text = "id"}};
    play(handshake, {{Stream::out, "T:ready:" + group + ":"}, kErrReady});
    EXPECT_TRUE(handshake.process_groups().empty()) << group;
  }
}

TEST(Handshake, SendsThePasswordOnceAndOnlyOnItsOwnPrompt) {
  using Method = Elevation::Method;
  struct Case {
    std::string why;
    Method method;
    std::vector<Heard> script;
    bool sent;
    std::optional<Obstacle> obstacle;
  };
  const Heard su_prompt{Stream::err, "Password: "};
  const Case cases[] = {
      {"NOPASSWD", Method::sudo, {kOutReady, kErrReady}, false},
      {"after a lecture", Method::sudo, {{Stream::err, "We trust you.\n"}, kPrompt}, true},
      {"wrapped by sudo-rs",
       Method::sudo,
       {{Stream::err, "[sudo: T:password::] Password: "}},
       true},
      {"some other prompt", Method::sudo, {su_prompt}, false},
      {"asked again", Method::sudo, {kPrompt, kPrompt}, true, Obstacle::wrong_password},
      {"imitated by the command", Method::sudo, {kOutReady, kErrReady, kPrompt}, false},
      {"su's prompt", Method::su, {su_prompt}, true},
      {"su asks again", Method::su, {su_prompt, su_prompt}, true, Obstacle::wrong_password},
      {"su's, imitated by the command", Method::su, {kOutReady, kErrReady, su_prompt}, false},
  };
  for (const auto& [why, method, script, sent, obstacle] : cases) {
    Handshake handshake{
        "T", {.text = "id", .elevation = Elevation{.method = method, .password = "hunter2"}}};
    EXPECT_THAT(play(handshake, {kOutReady, kErrReady}).sent,
                testing::Not(testing::HasSubstr("hunter2")));
    const auto bytes = play(handshake, script, 1).sent;
    EXPECT_EQ(bytes.find("hunter2\n") != std::string::npos, sent) << why;
    EXPECT_EQ(bytes.find("hunter2"), bytes.rfind("hunter2")) << why;
    EXPECT_EQ(handshake.obstacle(), obstacle) << why;
  }
}

}  // namespace
}  // namespace sshgate::remote::posix
