#include <csignal>
#include <fstream>

#include "base/text.hpp"
#include "hosted.hpp"
#include "support/relay.hpp"

namespace sshgate::test {
namespace {

constexpr std::size_t kLargeFile = 32 * kMiB + 123;

// One large file on its way over an old one, through a relay, in the direction of the parameter.
class Faults : public ::testing::TestWithParam<std::string> {
 protected:
  Faults() {
    it.gateway.add_host("far", it.server, "", relay.port());
    from.write("f", content);
    to.write("f", "old");
  }

  [[nodiscard]] Hosted::Words transfer(const Hosted::Words& options = {}) const {
    Hosted::Words words = {GetParam(), "far", from.path("f"), to.path("f")};
    words.insert(words.end(), options.begin(), options.end());
    return words;
  }

  void expect_old_or_new() const {
    const auto now = to.read("f");
    EXPECT_TRUE(now == "old" || now == content) << now.size();
  }

  std::int64_t finish() const {
    const auto answer = it.ok(transfer({"--wait", "5m"}));
    EXPECT_TRUE(to.read("f") == content);
    EXPECT_THAT(os::list_directory(to.path()), ElementsAre("f"));
    return integer_at(answer, "resumed_bytes").value_or(0);
  }

  // Late enough that some of the file has surely arrived.
  void interrupt() {
    relay.cut_after(28 * kMiB);
    it.expect("failed", transfer({"--wait", "5m"}));
    EXPECT_EQ(to.read("f"), "old");
  }

  void wait_until_passed(std::int64_t bytes) {
    const auto goal = relay.bytes_passed() + bytes;
    ASSERT_TRUE(eventually([&] { return relay.bytes_passed() >= goal || to.read("f") != "old"; }));
  }

  Hosted it;
  Relay relay{it.server.port()};
  const Scratch& from = GetParam() == "upload" ? it.here : it.there;
  const Scratch& to = GetParam() == "upload" ? it.there : it.here;
  std::string content = random_content(kLargeFile);
  std::mt19937 random{2027};
};

INSTANTIATE_TEST_SUITE_P(Transfer, Faults, ::testing::Values("upload", "download"),
                         [](const auto& row) { return row.param; });

TEST_P(Faults, ATargetThatChangesOrAppearsMeanwhileIsLeftAlone) {
  for (const bool existed : {true, false}) {
    if (!existed) fs::remove(to.path("f"));
    relay.freeze_after(4 * kMiB);
    Child call{it.gateway.invocation(transfer({"--json", "--wait", "5m"}))};
    ASSERT_TRUE(eventually([&] { return relay.is_frozen(); }));
    to.write("f", "somebody's work");
    relay.freeze(false);
    const auto answer = call.finish().json();
    EXPECT_THAT(text_at(answer, "reason"), HasSubstr("changed meanwhile"));
    EXPECT_NE(text_at(it.gateway.json({"undo", text_at(answer, "id")}), "status"), "ok");
    EXPECT_EQ(to.read("f"), "somebody's work");
    EXPECT_THAT(os::list_directory(to.path()), ElementsAre("f"));
  }
}

TEST_P(Faults, ACutLinkLeavesTheOldFileAndTheNextTryResumes) {
  for (const std::size_t most : {4'000UL, 30'000UL, kMiB, 3 * kMiB}) {
    relay.cut_after(static_cast<std::int64_t>(1 + random() % most));
    it.gateway.call(transfer());
    expect_old_or_new();
  }
  finish();
}

TEST_P(Faults, WhatArrivedIsKept) {
  interrupt();
  EXPECT_GT(finish(), 0);
}

TEST_P(Faults, AChangedSourceOrPartFileStartsAgain) {
  interrupt();
  const auto time = fs::last_write_time(from.path("f"));
  content[0] = static_cast<char>(~content[0]);
  fs::last_write_time(from.write("f", content), time);
  interrupt();
  std::fstream{to.path(os::list_directory(to.path()).front())} << "damage";
  EXPECT_EQ(finish(), 0);
}

TEST_P(Faults, AKilledDaemonLeavesAWholeFile) {
  for (int round = 0; round < 3 && to.read("f") == "old"; ++round) {
    Child call{it.gateway.invocation(transfer())};
    wait_until_passed(static_cast<std::int64_t>(kMiB + random() % (8 * kMiB)));
    it.gateway.stop_daemon(SIGKILL);
    call.finish();
    expect_old_or_new();
  }
  finish();
}

TEST_P(Faults, AJobIsCancelledAlone) {
  it.ok({"ls", "far", it.there.path()});
  const Relay slow{it.server.port(), Duration{300}};
  it.gateway.add_host("slow", it.server, "", slow.port());
  const auto job =
      it.expect("running", {GetParam(), "slow", from.path("f"), to.path("f"), "--wait", "1ms"});
  const auto id = text_at(job, "id");
  EXPECT_TRUE(eventually([&] {
    const auto shown = it.gateway.call({"status", id});
    return (shown.out + shown.err).find(" of " + format_size(kLargeFile)) != std::string::npos;
  }));
  it.gateway.call({"cancel", id});
  const auto ended = it.gateway.json({"wait", id});
  EXPECT_NE(text_at(ended, "status"), "ok");
  EXPECT_FALSE(ended.contains("undo"));
  EXPECT_EQ(it.gateway.call({"wait", id}).out, "");
  EXPECT_EQ(to.read("f"), "old");
  it.ok(transfer({"--wait", "5m"}));
  it.expect("invalid", {"undo", id});
}

TEST_P(Faults, AJobOutlivesItsCaller) {
  const auto job = it.gateway.json(transfer({"--wait", "1ms"}));
  it.ok({"wait", text_at(job, "id"), "--wait", "5m"});
  EXPECT_TRUE(to.read("f") == content);
}

// The file changes once the call is a job: after it was planned, and before it has all arrived.
TEST(DownloadFaults, AFileThatChangesMeanwhileIsNeverCutOrMixed) {
  const Hosted it;
  const Relay slow{it.server.port(), Duration{150}};
  it.gateway.add_host("slow", it.server, "", slow.port());
  const auto first = random_content(8 * kMiB);
  for (const auto& second : {first + "more", random_content(9 * kMiB, 2)}) {
    const auto path = it.there.write("log", first);
    const auto next = it.there.write("next", second);
    it.here.write("log", "old");
    const auto job = it.gateway.json({"download", "slow", path, "log", "--wait", "1ms"});
    fs::rename(next, path);
    const auto ended = text_at(it.gateway.json({"wait", text_at(job, "id")}), "status");
    const auto now = it.here.read("log");
    EXPECT_TRUE(ended == "ok" || !second.starts_with(first)) << "growing is no failure";
    EXPECT_TRUE(ended == "ok" ? now == first || now == second : now == "old") << now.size();
  }
}

TEST(UploadFaults, ACutThatLosesTheRenamesAnswerIsNoPlainFailure) {
  const Hosted it;
  Relay relay{it.server.port(), Duration{200}};
  it.gateway.add_host("far", it.server, "", relay.port());
  const auto path = it.there.write("f", "old");
  Child upload{
      it.gateway.invocation({"--json", "upload", "far", it.here.write("f", "newer"), path})};
  ASSERT_TRUE(eventually([&] { return it.there.read("f") == "newer"; }));
  relay.cut();
  // On a busy machine the answer may get through first.
  EXPECT_THAT(text_at(upload.finish().json(), "status"), testing::AnyOf("unknown", "ok"));
}

TEST(EditFaults, ACutAtAnyPointLeavesAWholeFile) {
  const Hosted it;
  Relay relay{it.server.port()};
  it.gateway.add_host("far", it.server, "", relay.port());
  const std::string rest(20'000, 'x');
  std::mt19937 random{5};
  for (int round = 0; round < 8; ++round) {
    const auto path = it.there.write("f", "old" + rest);
    it.ok({"ls", "far", it.there.path()});
    relay.cut_after(static_cast<std::int64_t>(1 + random() % 60'000));
    const auto status = text_at(
        it.gateway.json({"edit", "far", path, "--search", "old", "--replace", "new"}), "status");
    relay.cut_after(std::int64_t{1} << 40);
    const auto now = it.there.read("f");
    EXPECT_TRUE(now == (status == "ok" ? "new" : "old") + rest ||
                (status == "unknown" && now == "new" + rest))
        << status;
  }
}

}  // namespace
}  // namespace sshgate::test
