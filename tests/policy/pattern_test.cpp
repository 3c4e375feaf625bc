#include "policy/paths/pattern.hpp"

#include <fnmatch.h>

#include <random>

#include <gtest/gtest.h>

namespace sshgate::policy {
namespace {

// Two globs of up to three characters that share any name share one of up to six.
TEST(Pattern, OverlapAndContainmentAgreeWithFnmatch) {
  std::vector<std::string> names = {"a", "b"};
  for (std::size_t index = 0; names[index].size() < 6; ++index) {
    for (const char c : {'a', 'b'}) names.push_back(names[index] + c);
  }
  std::mt19937 random{1};
  const auto any_glob = [&] {
    std::string glob;
    for (auto length = 1 + random() % 3; length > 0; --length) glob += "ab*?"[random() % 4];
    return glob.starts_with("**") ? glob.substr(glob.rfind("**") + 1) : glob;
  };
  for (int round = 0; round < 2000; ++round) {
    const std::string first = any_glob();
    const std::string second = any_glob();
    bool shared = false;
    bool all_shared = true;
    for (const std::string& name : names) {
      if (fnmatch(first.c_str(), name.c_str(), 0) != 0) continue;
      const bool matches = fnmatch(second.c_str(), name.c_str(), 0) == 0;
      shared = shared || matches;
      all_shared = all_shared && matches;
    }
    EXPECT_EQ(names_overlap(pattern_of_glob(first), pattern_of_glob(second)), shared)
        << first << ' ' << second;
    EXPECT_TRUE(all_shared || !lies_within({pattern_of_glob(first)}, {pattern_of_glob(second)}))
        << first << ' ' << second;
  }
}

}  // namespace
}  // namespace sshgate::policy
