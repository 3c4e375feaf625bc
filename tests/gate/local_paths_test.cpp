#include "gate/local_paths.hpp"

#include <unistd.h>

#include <gtest/gtest.h>

#include "api/registry.hpp"
#include "base/os/links.hpp"
#include "ops/handlers.hpp"
#include "support/results.hpp"
#include "support/scratch.hpp"

namespace sshgate::gate {
namespace {

TEST(LocalPaths, OnlyOrdinaryFilesOfTheWorkspaceAreFree) {
  using enum UseLocalPath::Use;
  using enum policy::Verdict;
  struct Case {
    std::string_view why;
    std::string workspace;
    UseLocalPath use;
    policy::Verdict expected;
  };
  const Case cases[] = {
      {"in the workspace", "/home/u/app", {"/home/u/app/dist/a.js", write}, allow},
      {"the workspace itself", "/home/u/app", {"/home/u/app", read, true}, allow},
      {"a sibling with the same prefix", "/home/u/app", {"/home/u/app2/a", read}, ask},
      {"a hook gets run", "/home/u/app", {"/home/u/app/.git/hooks/pre-commit", write}, ask},
      {"whatever its case", "/home/u/app", {"/home/u/app/sub/.Claude/settings.json", write}, ask},
      {"reading a hook is harmless", "/home/u/app", {"/home/u/app/.git/hooks/x", read}, allow},
      {"the root is no workspace", "/", {"/etc/hosts", read}, ask},
      {"nor are a home's dotfiles", "/home/u", {"/home/u/.bashrc", write}, ask},
      {"but its other files are", "/home/u", {"/home/u/notes.txt", write}, allow},
      {"sshgate's home", "/home/u", {"/home/u/.sshgate/policy.yaml", write}, deny},
      {"a tree that holds a key", "/home/u", {"/home/u/keys", read, true}, deny},
      {"a key by its name", "/home/u/app", {"/home/u/app/id_ed25519", read}, deny},
      {"not its public half", "/home/u/app", {"/home/u/app/id_ed25519.pub", read}, allow},
      {"a script from elsewhere", "/home/u/app", {"/tmp/x.sh", redirect}, allow},
      {"a key is no script", "/home/u/app", {"/home/u/keys/web", redirect}, deny},
      {"nor is an environment", "/home/u/app", {"/proc/7/environ", redirect}, deny}};
  for (const auto& [why, workspace, use, expected] : cases) {
    const LocalPlaces places{workspace, "/home/u", {"/home/u/.sshgate", "/home/u/keys/web"}};
    EXPECT_EQ(judge_local_path(places, use).verdict, expected) << why;
  }
}

TEST(LocalPaths, LinksAreFollowedEvenWhenTheyDangle) {
  const test::Scratch scratch;
  scratch.write("real/file", "");
  ASSERT_EQ(::symlink("real/missing", scratch.path("dangling").c_str()), 0);
  ASSERT_EQ(::symlink("real", scratch.path("link").c_str()), 0);
  ASSERT_EQ(::symlink("loop", scratch.path("loop").c_str()), 0);
  EXPECT_EQ(test::must(os::resolve_links(scratch.path("dangling"))), scratch.path("real/missing"));
  EXPECT_EQ(test::must(os::resolve_links(scratch.path("no/../link/./a"))), scratch.path("real/a"));
  EXPECT_FALSE(os::resolve_links(scratch.path("loop")));
  EXPECT_TRUE(os::open_resolved(scratch.path("real/file"), 0));
  EXPECT_FALSE(os::open_resolved(scratch.path("link/file"), 0));
}

TEST(Handlers, MatchTheRegistry) {
  for (const auto& operation : api::operations()) {
    EXPECT_NE(operation.runs_in_front, ops::handlers().contains(operation.name)) << operation.name;
  }
  for (const auto& [name, handler] : ops::handlers())
    EXPECT_TRUE(api::find_operation(name)) << name;
}

}  // namespace
}  // namespace sshgate::gate
