#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include <gmock/gmock.h>

#include "servers.hpp"
#include "support/child.hpp"
#include "transfer/lines.hpp"
#include "transfer/remote_tree.hpp"
#include "transfer/whole_file.hpp"

namespace sshgate::transfer {
namespace {

using test::error_of;
using test::must;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
namespace fs = std::filesystem;

Result<Loaded> load_whole(Served& served, const Place& place) {
  return served.session->wait<Loaded>([&](auto done) {
    load(served.session->client(), place.path, place.info.size, 1 << 24, done);
  });
}

// As an edit does it.
Result<Stored> rewrite_with(
    Served& served, const std::string& path, std::string_view bytes,
    const std::function<void()>& meanwhile = [] {}, bool may_overwrite = false) {
  const auto place = TRY(find_place(*served.session, path));
  std::optional<Loaded> old;
  if (place.info.exists()) old = TRY(load_whole(served, place));
  TRY(make_parents(*served.session, place));
  meanwhile();
  Replacement replacement{
      .path = place.path, .old_info = place.info, .bytes = bytes, .may_overwrite = may_overwrite};
  if (old) replacement.old_bytes = old->bytes;
  return served.session->wait<Stored>(
      [&](auto done) { store(served.session->client(), replacement, done); });
}

std::vector<std::string> names_in(const Served& served, const std::string& directory = "") {
  return os::list_directory(served.files.path(directory));
}

class AnyServer : public ::testing::TestWithParam<std::string> {
 protected:
  Served served{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Files, AnyServer,
                         ::testing::Values("openssh", "unruly", "dash", "bash", "busybox"),
                         [](const auto& row) { return row.param; });

TEST_P(AnyServer, CarriesEveryByteUnderEveryName) {
  const auto bytes = noise_of_size(300'000);
  for (const std::string name :
       {"plain", "a b", "*", "line\nfeed\n", "-dash", "it's $(x)", "\xff\xfe", "new/deep/file"}) {
    const auto content = name == "plain" ? bytes : "-" + name;
    EXPECT_EQ(must(rewrite_with(served, "~/" + name, content)), Stored::by_rename) << name;
    EXPECT_TRUE(served.files.read(name) == content) << name;
    const auto place = must(find_place(*served.session, name));
    EXPECT_EQ(place.info.mode, 0644) << name;
    EXPECT_TRUE(must(load_whole(served, place)).bytes == content) << name;
  }
  std::vector<std::string> walked;
  for (const auto& entry :
       must(walk(*served.session, must(find_place(*served.session, ".")), {}))) {
    walked.push_back(entry.path);
  }
  EXPECT_THAT(walked, ElementsAre("", "*", "-dash", "a b", "it's $(x)", "line\nfeed\n", "new",
                                  "plain", "\xff\xfe", "new/deep", "new/deep/file"));
}

TEST_P(AnyServer, ReadsAFileThatClaimsToBeEmpty) {
  const auto place = must(find_place(*served.session, "/proc/version"));
  EXPECT_EQ(must(load_whole(served, place)).bytes, must(os::read_file("/proc/version", 4096)));
}

TEST_P(AnyServer, KeepsModeAndLinkAndLeavesNoPartFile) {
  const auto real = served.put("real", "old", 0750);
  fs::create_symlink("real", served.files.path("link"));
  must(rewrite_with(served, "link", "new"));
  EXPECT_EQ(served.files.read("real"), "new");
  EXPECT_EQ(fs::status(real).permissions(), fs::perms{0750});
  EXPECT_TRUE(fs::is_symlink(served.files.path("link")));
  EXPECT_THAT(names_in(served), ElementsAre("link", "real"));
}

TEST_P(AnyServer, LeavesAFileThatChangedMeanwhile) {
  served.put("f", "old");
  const auto error = error_of(rewrite_with(served, "f", "new", [&] { served.put("f", "odd"); }));
  EXPECT_THAT(error.cause, HasSubstr("changed meanwhile"));
  EXPECT_EQ(served.files.read("f"), "odd");
  EXPECT_THAT(names_in(served), ElementsAre("f"));
}

TEST_P(AnyServer, WritesInPlaceWhereTheDirectoryIsReadOnlyIfTold) {
  served.put("d/writable", "old and long");
  served.put("d/read-only", "old", 0444);
  fs::permissions(served.files.path("d"), fs::perms{0555});
  EXPECT_THAT(error_of(rewrite_with(served, "d/writable", "new")).next_step,
              HasSubstr("--in-place"));
  EXPECT_EQ(served.files.read("d/writable"), "old and long");
  EXPECT_EQ(must(rewrite_with(served, "d/writable", "new", [] {}, true)), Stored::in_place);
  EXPECT_EQ(served.files.read("d/writable"), "new");
  EXPECT_THAT(error_of(rewrite_with(
                           served, "d/read-only", "new", [] {}, true))
                  .cause,
              HasSubstr("Permission denied"));
  EXPECT_EQ(served.files.read("d/read-only"), "old");
  fs::permissions(served.files.path("d"), fs::perms{0755});
}

TEST_P(AnyServer, AListingComesAlongOnlyIfItIsSureToBeWhole) {
  for (const int files : {3, 450}) {
    const auto directory = std::to_string(files);
    for (int i = 0; i < files; ++i) served.put(directory + '/' + std::to_string(i), "");
    const auto place = must(find_place(*served.session, directory, true));
    EXPECT_EQ(place.listing.has_value(), files == 3 && GetParam() == "openssh");
    EXPECT_EQ(must(walk(*served.session, place, {})).size(), files + 1);
  }
  EXPECT_FALSE(must(find_place(*served.session, "3/0", true)).listing);
}

TEST_P(AnyServer, NamesWhatIsInAPathsWay) {
  served.put("file", "");
  served.put("closed/file", "");
  fs::permissions(served.files.path("closed"), fs::perms{0});
  fs::create_symlink("loop", served.files.path("loop"));
  fs::create_symlink("gone/away", served.files.path("dangling"));
  for (const auto* path : {"file/below", "closed/file", "loop", "dangling/x", "missing/../file"}) {
    EXPECT_TRUE(must(find_place(*served.session, path)).obstacle) << path;
  }
  fs::permissions(served.files.path("closed"), fs::perms{0755});
}

TEST_P(AnyServer, FindsATailWithoutFetchingTheFile) {
  const auto path = served.put("log", "");
  fs::resize_file(path, std::uint64_t{5} << 30U);  // Sparse, and past 32 bits.
  std::ofstream{path, std::ios::app} << "\none\ntwo\nthree\n";
  const auto tail = must(read_tail(*served.session, path, fs::file_size(path), 2, 1000, 1 << 20));
  EXPECT_EQ(tail.bytes.substr(*start_of_last_lines(tail.bytes, 2)), "two\nthree\n");
  EXPECT_LT(tail.bytes.size(), 200'000);
}

TEST(Sftp, AnEditTakesFourRoundTripsWithTheGreeting) {
  Served served;
  served.put("etc/app.conf", noise_of_size(100'000));
  must(rewrite_with(served, served.files.path("etc/app.conf"), "new"));
  EXPECT_EQ(served.meddler->rounds, 4);
}

TEST(Sftp, APartFileIsNeverWiderThanAPrivateTarget) {
  Served served{"unruly"};
  served.put("key", "old", 0600);
  int seen = 0;
  served.meddler->before_round = [&](int) {
    for (const auto& name : names_in(served)) {
      seen += name.ends_with(".part") ? 1 : 0;
      EXPECT_EQ(fs::status(served.files.path(name)).permissions(), fs::perms{0600}) << name;
    }
  };
  must(rewrite_with(served, "key", "new"));
  EXPECT_GT(seen, 0);
}

TEST(Sftp, AFailedWriteOrCloseLeavesTheOldFile) {
  for (const std::string limit :
       {"trap '' XFSZ; ulimit -f 8; exec /usr/lib/openssh/sftp-server",
        "exec /usr/lib/openssh/sftp-server -P write", "exec /usr/lib/openssh/sftp-server -P close",
        "exec /usr/lib/openssh/sftp-server -R"}) {
    Served served{"openssh", limit};
    served.put("f", "old");
    EXPECT_FALSE(rewrite_with(served, "f", noise_of_size(100'000))) << limit;
    EXPECT_EQ(served.files.read("f"), "old") << limit;
    EXPECT_THAT(names_in(served), ElementsAre("f")) << limit;
  }
}

TEST(Sftp, AFailedWriteInPlaceIsTakenBack) {
  Served served{"openssh", "trap '' XFSZ; ulimit -f 8; exec /usr/lib/openssh/sftp-server"};
  served.put("d/f", "old");
  fs::permissions(served.files.path("d"), fs::perms{0555});
  EXPECT_EQ(error_of(rewrite_with(served, "d/f", noise_of_size(100'000))).code, ErrorCode::failed);
  EXPECT_EQ(served.files.read("d/f"), "old");
  fs::permissions(served.files.path("d"), fs::perms{0755});
}

TEST(Sftp, ReplacesWithoutPosixRename) {
  Served served{"openssh", std::string{kSftpServer} + " -P posix-rename"};
  served.put("f", "old");
  EXPECT_EQ(must(rewrite_with(served, "f", "new")), Stored::by_rename);
  must(rewrite_with(served, "g", "fresh"));
  EXPECT_EQ(served.files.read("f"), "new");
  EXPECT_THAT(names_in(served), ElementsAre("f", "g"));
}

TEST(Sftp, SkipsWhatALoginScriptPrints) {
  Served served{"direct", "echo Welcome; " + std::string{kSftpServer}};
  must(rewrite_with(served, "f", "new"));
  EXPECT_EQ(served.files.read("f"), "new");
}

TEST(Sftp, ListsADirectoryOfManyLongNames) {
  Served served;
  for (int i = 0; i < 700; ++i) served.files.write(std::string(230, 'n') + std::to_string(i), "");
  const auto entries = must(served.session->wait<std::vector<TreeEntry>>(
      [&](auto done) { served.session->client().list(".", 0, done); }));
  EXPECT_EQ(entries.size(), 700);
}

TEST(Sftp, RefusesAListedNameThatLeadsOutOfTheTree) {
  Served served;
  served.put("d/@@@x", "");
  served.meddler->alter_reply = [](std::string& packet) {
    if (const auto at = packet.find("@@@x"); at != std::string::npos) packet.replace(at, 4, "../x");
  };
  const auto walked = walk(*served.session, must(find_place(*served.session, "d")), {});
  EXPECT_THAT(error_of(walked).cause, HasSubstr("no file's name"));
}

TEST(Sftp, HonoursTheServersLimits) {
  sftp::Client client{{.eager = true}};
  std::string replies;
  {
    const sftp::Writer version{replies, sftp::Type::version, 3};
  }
  sftp::Writer{replies, sftp::Type::extended_reply, 1}.u64(5000).u64(4096).u64(2048).u64(0);
  for (const char byte : replies) must(client.feed({&byte, 1}));
  EXPECT_EQ(client.features().max_read, 4096);
  EXPECT_EQ(client.features().max_write, 2048);
}

TEST(ShellClient, ALineCutShortDoesNothing) {
  const test::Scratch scratch;
  const auto victim = scratch.write("app", "kept");
  ShellClient client{"0123456789abcdef"};
  client.change({.kind = Change::Kind::remove_file, .path = victim + "-tmp"}, [](const auto&) {});
  const std::string script{client.output()};
  test::run_program({.argv = {"sh"}, .input = script.substr(0, script.find("-tmp"))});
  EXPECT_TRUE(scratch.exists("app"));
}

TEST(Sftp, AWaryStoreLeavesNothingBehindALinkThatAppearsInItsPath) {
  Served it;
  it.put("elsewhere/bystander", "");
  std::filesystem::create_directory_symlink("elsewhere", it.files.path("judged"));
  const auto stored = it.session->wait<Stored>([&](auto done) {
    store(it.session->client(), {.path = it.files.path("judged/f"), .bytes = "x", .wary = true},
          done);
  });
  ASSERT_FALSE(stored);
  EXPECT_THAT(stored.error().cause, testing::HasSubstr("judged changed meanwhile"));
  EXPECT_THAT(os::list_directory(it.files.path("elsewhere")), testing::ElementsAre("bystander"));
}

TEST(ShellClient, AFileIsBareThoughItsDirectoryGainsPartFiles) {
  Served it{"sh"};
  const std::vector paths{it.put("site/old", "old")};
  const std::jthread uploader{[&](const std::stop_token& stop) {
    while (!stop.stop_requested()) os::remove_path(it.files.write("site/part", ""));
  }};
  for (int round = 0; round < 30; ++round) {
    ASSERT_TRUE(must(it.session->wait<bool>([&](auto done) {
      dynamic_cast<ShellClient&>(it.session->client()).are_bare(paths, done);
    })));
  }
}

TEST(ShellClient, AWarySuccessionFollowsNoLink) {
  for (const std::string linked : {"", "site", "site/part", "site/old"}) {
    Served it{"sh"};
    for (const std::string directory : {"site", "elsewhere"}) {
      it.put(directory + "/part", "new", 0600);
      it.put(directory + "/old", "old", 0666);
    }
    if (!linked.empty()) {
      std::filesystem::remove_all(it.files.path(linked));
      std::filesystem::create_symlink(it.files.path("elsewhere" + linked.substr(4)),
                                      it.files.path(linked));
    }
    const Change change{
        Change::Kind::replace, it.files.path("site/old"), {}, it.files.path("site/part")};
    const auto replaced = it.session->wait<bool>([&](auto done) {
      dynamic_cast<ShellClient&>(it.session->client()).succeed({change, 0666}, true, done);
    });
    EXPECT_EQ(replaced.value_or(false), linked.empty()) << linked;
    EXPECT_EQ(it.files.read("site/old"), linked.empty() ? "new" : "old") << linked;
    EXPECT_EQ(std::filesystem::status(it.files.path("elsewhere/part")).permissions(),
              std::filesystem::perms{0600});
  }
}

}  // namespace
}  // namespace sshgate::transfer
