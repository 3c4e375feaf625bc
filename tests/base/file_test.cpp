#include "base/os/file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <gtest/gtest.h>

#include "support/results.hpp"
#include "support/scratch.hpp"

namespace sshgate::os {
namespace {

TEST(File, AtomicWriteKeepsModeAndLink) {
  const test::Scratch scratch;
  const auto real = scratch.write("real", "old", 0640);
  ASSERT_EQ(::symlink(real.c_str(), scratch.path("link").c_str()), 0);

  test::must(write_atomically(scratch.path("link"), "new"));

  struct stat status{};
  ASSERT_EQ(::stat(real.c_str(), &status), 0);
  EXPECT_EQ(status.st_mode & 0777, 0640U);
  EXPECT_EQ(scratch.read("real"), "new");
  EXPECT_EQ(list_directory(scratch.path()), (std::vector<std::string>{"link", "real"}));
}

TEST(File, ReadTellsMissingFromTooLarge) {
  const test::Scratch scratch;
  EXPECT_EQ(test::error_of(read_file(scratch.path("none"), 9)).code, ErrorCode::not_found);
  EXPECT_EQ(test::error_of(read_file(scratch.write("big", "12345"), 4)).code, ErrorCode::invalid);
}

TEST(File, ALockExcludesUntilItCloses) {
  const test::Scratch scratch;
  auto held = test::must(lock_file(scratch.path("lock")));
  EXPECT_EQ(test::error_of(lock_file(scratch.path("lock"), Clock::now())).code,
            ErrorCode::timed_out);
  held.reset();
  EXPECT_TRUE(lock_file(scratch.path("lock"), Clock::now()));
}

}  // namespace
}  // namespace sshgate::os
