#include "e2e/files/hosted.hpp"

namespace sshgate::test {
namespace {

TEST(LocalUndo, RestoresWhatADownloadReplacedAndCanItselfBeUndone) {
  const Hosted it{"mode: read-only\n"};
  for (int i = 0; i < 70; ++i) {
    it.here.write("site/" + std::to_string(i), "ours " + std::to_string(i), 0640);
    it.there.write("site/" + std::to_string(i), "theirs");
  }
  auto before = contents_of(it.here.path("site"));
  const auto time =
      std::chrono::floor<std::chrono::seconds>(fs::last_write_time(it.here.path("site/0")));
  it.there.write("site/added", "new");
  const auto id = text_at(it.ok({"download", "web", it.there.path("site"), "site"}), "undo");
  EXPECT_EQ(array_at(it.ok({"undo", id, "--dry-run"}), "would_restore").size(), 70U);
  EXPECT_EQ(it.here.read("site/0"), "theirs");

  const auto undone = it.ok({"undo", id});
  before["added"] = "new";
  EXPECT_EQ(contents_of(it.here.path("site")), before);
  EXPECT_EQ(fs::status(it.here.path("site/0")).permissions(), fs::perms{0640});
  EXPECT_TRUE(fs::last_write_time(it.here.path("site/0")) == time);
  EXPECT_THAT(array_at(it.ok({"undo", id}), "restored"), ElementsAre());
  it.ok({"undo", text_at(undone, "id")});
  EXPECT_EQ(contents_of(it.here.path("site")), contents_of(it.there.path("site")));
}

TEST(LocalUndo, LeavesAFileThatChangedSinceUnlessForced) {
  const Hosted it;
  it.here.write("notes", "ours");
  const auto id = text_at(it.ok({"run", "web", "--output", "notes", "--", "printf abcd"}), "undo");
  it.here.write("notes", "ABCD");
  EXPECT_THAT(text_at(it.expect("failed", {"undo", id}), "reason"), HasSubstr("has changed since"));
  EXPECT_EQ(it.here.read("notes"), "ABCD");
  fs::remove(it.here.path("notes"));
  it.ok({"undo", id, "--force"});
  EXPECT_EQ(it.here.read("notes"), "ours");
}

TEST(LocalUndo, IsJudgedAsAWriteAndCoveredOnceByTheDownloadsApproval) {
  const Hosted it;
  it.here.write(".git/hooks/pre-commit", "ours");
  const auto [shown, answer] =
      it.approve({"download", "web", it.there.write("hook", "theirs"), ".git/hooks/pre-commit"});
  EXPECT_THAT(shown, HasSubstr("may undo"));
  const auto undone = it.ok({"undo", text_at(answer, "undo")});
  it.expect("pending", {"undo", text_at(undone, "id")});
  EXPECT_EQ(it.here.read(".git/hooks/pre-commit"), "ours");
}

TEST(LocalUndo, OverwritingWhatNoBackupHoldsAsksUnlessTheHostIsTrusted) {
  const Hosted it{"mode: read-only\n"};
  const auto source = it.there.write("dump", "small");
  fs::resize_file(it.here.write("dump", ""), 17 * kMiB);
  const Hosted::Words download = {"download", "web", source, "dump"};
  it.expect("pending", download);
  it.expect("pending", {"run", "web", "--output", "dump", "--", "uname"});
  EXPECT_EQ(fs::file_size(it.here.path("dump")), 17 * kMiB);
  it.gateway.set_policy("mode: trusted\n");
  const auto answer = it.ok(download);
  EXPECT_EQ(array_at(answer, "no_backup").size(), 1U);
  EXPECT_FALSE(answer.contains("undo"));
}

}  // namespace
}  // namespace sshgate::test
