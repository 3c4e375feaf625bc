#include <span>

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
  EXPECT_THAT(to_json(it.ok({"undo", id, "--force"})), Not(HasSubstr("sshgate undo")));
  EXPECT_EQ(it.here.read("notes"), "ours");
}

TEST(LocalUndo, RunLeavesAFileThatAppearedMeanwhile) {
  const Hosted it;
  it.expect("failed", {"run", "web", "--output", "o", "--", "printf ours >" + it.here.path("o")});
  EXPECT_EQ(contents_of(it.here.path()), (std::map<std::string, std::string>{{"o", "ours"}}));
}

TEST(LocalUndo, BringsBackWhatDeleteRemovedAsPrivateAsItWas) {
  const Hosted it;
  it.there.write("site/f", "theirs");
  it.here.write("site/private/deep/draft", "ours");
  fs::create_directory(it.here.path("site/empty"));
  auto before = contents_of(it.here.path("site"));
  const auto answer =
      it.approve({"download", "web", it.there.path("site"), "site", "--delete"}).second;
  EXPECT_THAT(os::list_directory(it.here.path("site")), ElementsAre("f"));
  it.ok({"undo", text_at(answer, "undo")});
  before["f"] = "theirs";
  EXPECT_EQ(contents_of(it.here.path("site")), before);
  EXPECT_EQ(fs::status(it.here.path("site/private")).permissions(), fs::perms::owner_all);
}

TEST(LocalUndo, RecordsItsLookAndOpensNothingThatIsDenied) {
  const Hosted it;
  const auto path = it.here.write("notes", "ours");
  const auto id = text_at(it.ok({"download", "web", it.there.write("f", "theirs"), path}), "undo");
  const auto events_of = [&](std::string_view status) {
    const auto before = it.gateway.audit_records().size();
    it.expect(status, {"undo", id});
    Hosted::Words events;
    const auto records = it.gateway.audit_records();
    for (const auto& record : std::span{records}.subspan(before)) {
      events.push_back(text_at(record, "event"));
    }
    return events;
  };
  EXPECT_THAT(events_of("ok"), ElementsAre("preview", "intent", "result"));
  it.gateway.add_host_entry("other", "addr: 127.0.0.1, user: nobody, identity_file: " + path);
  EXPECT_THAT(events_of("denied"), ElementsAre("denied"));
}

TEST(LocalUndo, SplittingHardLinksIsToldToTheApproverAndTheCaller) {
  const Hosted it;
  const auto path = it.here.write(".git/hooks/pre-commit", "ours");
  fs::create_hard_link(path, it.here.path("twin"));
  const auto [shown, answer] = it.approve({"download", "web", it.there.write("f", "theirs"), path});
  EXPECT_THAT(shown, HasSubstr("splits from other hard links"));
  EXPECT_THAT(texts_at(answer, "split_hard_links"), ElementsAre(path));
  EXPECT_THAT(to_json(answer), Not(HasSubstr("--in-place")));
  EXPECT_EQ(it.here.read("twin"), "ours");

  it.here.write("lone", "ours");
  const Hosted::Words run = {"run", "web", "--output", "lone", "--", "uname"};
  EXPECT_FALSE(it.ok(run).contains("split_hard_links"));
  fs::create_hard_link(it.here.path("lone"), it.here.path("no-longer"));
  EXPECT_TRUE(it.ok(run).contains("split_hard_links"));
}

TEST(Undo, NeverTakesBackALaterChmodUnasked) {
  const Hosted it;
  const auto ours = it.here.write("ours", "local", 0644);
  const auto theirs = it.there.write("theirs", "remote", 0644);
  const std::pair<Hosted::Words, std::string> changes[] = {
      {{"write", "web", theirs, "--content", "new"}, theirs},
      {{"upload", "web", it.here.write("private", "newer", 0600), theirs}, theirs},
      {{"download", "web", theirs, "ours"}, ours}};
  for (const auto& [words, path] : changes) {
    const auto id = text_at(it.ok(words), "undo");
    fs::permissions(path, fs::perms{0600});
    it.expect("failed", {"undo", id});
    EXPECT_EQ(fs::status(path).permissions(), fs::perms{0600});
    fs::permissions(path, fs::perms{0644});
    it.ok({"undo", id});
  }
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
  it.here.write(".git/hooks/pre-commit", "changed");
  EXPECT_THAT(to_json(it.expect("pending", {"undo", text_at(undone, "id")})),
              Not(HasSubstr("has changed")));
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
