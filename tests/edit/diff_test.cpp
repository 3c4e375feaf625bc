#include "edit/diff.hpp"

#include <algorithm>
#include <random>

#include <gtest/gtest.h>

#include "edit/document.hpp"
#include "support/child.hpp"
#include "support/scratch.hpp"

namespace sshgate::edit {
namespace {

std::ptrdiff_t changed_lines(std::string_view diff) {
  return std::ranges::count_if(lines_of(diff),
                               [](auto line) { return line[0] == '+' || line[0] == '-'; });
}

TEST(Diff, IsWrittenAsDiffWritesIt) {
  EXPECT_EQ(unified_diff("f", "same\n", "same\n"), "");
  EXPECT_EQ(unified_diff("f", "", "a\n"), "--- f\n+++ f\n@@ -0,0 +1 @@\n+a\n");
  EXPECT_EQ(unified_diff("f", "1\n2\n3\n4\n5\n", "1\n2\n3\n4\n5"),
            "--- f\n+++ f\n@@ -2,4 +2,4 @@\n 2\n 3\n 4\n-5\n+5\n\\ No newline at end of file\n");
}

TEST(Diff, PatchAcceptsItAndDiffFindsNoShorterOne) {
  const test::Scratch scratch;
  std::mt19937 random{5};
  const auto line = [&] { return std::string(1, static_cast<char>('a' + random() % 6)) + '\n'; };
  for (int round = 0; round < 40; ++round) {
    std::string before;
    std::string after;
    for (auto lines = random() % 60; lines > 0; --lines) {
      const auto shared = line();
      if (random() % 9 != 0) before += shared;
      if (random() % 9 != 0) after += shared;
    }
    after += round % 2 == 0 ? "end" : "end\n";
    const auto diff = unified_diff("f", before, after);
    const auto file = scratch.write("f", before);
    const auto shortest =
        test::run_program({.argv = {"diff", "-u", "--minimal", file, "-"}, .input = after});
    EXPECT_EQ(changed_lines(diff), changed_lines(shortest.out)) << diff;
    const auto patched = test::run_program({.argv = {"patch", "--fuzz=0", file}, .input = diff});
    EXPECT_EQ(patched.out.find("offset"), std::string::npos) << diff;
    EXPECT_EQ(scratch.read("f"), after) << diff;
  }
}

TEST(Diff, ManyChangedLinesOfALargeFileStayApart) {
  std::string before;
  std::string after;
  for (int i = 0; i < 50'000; ++i) {
    before += "line " + std::to_string(i) + '\n';
    after += (i % 10 == 0 ? "changed " : "line ") + std::to_string(i) + '\n';
  }
  EXPECT_EQ(changed_lines(unified_diff("f", before, after)), 2 + 2 * 5000);
}

}  // namespace
}  // namespace sshgate::edit
