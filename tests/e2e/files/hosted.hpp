// A gateway with one host, "web", whose files the test can see from both sides.
#pragma once

#include <algorithm>
#include <filesystem>
#include <random>

#include <gmock/gmock.h>

#include "base/os/file.hpp"
#include "support/gateway.hpp"

namespace sshgate::test {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
namespace fs = std::filesystem;

inline constexpr std::size_t kMiB = std::size_t{1} << 20U;

inline std::string random_content(std::size_t size, unsigned seed = 1) {
  std::mt19937_64 random{seed};
  std::vector<std::uint64_t> words(size / 8 + 1);
  std::ranges::generate(words, random);
  return {reinterpret_cast<const char*>(words.data()), size};
}

struct Hosted {
  using Words = Gateway::Words;

  explicit Hosted(const std::string& policy = "mode: trusted\n", SshdOptions options = {},
                  const std::string& host_keys = "allow_sudo: true")
      : server(std::move(options)), gateway(policy) {
    gateway.add_host("web", server, host_keys);
  }

  // The answer, which must have this status.
  json::object expect(std::string_view status, const Words& words) const {
    auto answer = gateway.json(words);
    EXPECT_EQ(text_at(answer, "status"), status) << to_json(to_array(words)) << '\n'
                                                 << to_json(answer);
    return answer;
  }
  json::object ok(const Words& words) const { return expect("ok", words); }

  // What the operator is shown for a request, which is then approved and run.
  std::pair<std::string, json::object> approve(const Words& words) const {
    const auto id = text_at(expect("pending", words), "id");
    const auto shown = gateway.call({"approve", id});
    EXPECT_EQ(shown.exit_code, 0) << shown;
    return {shown.out + shown.err, gateway.json({"wait", id})};
  }

  Sshd server;
  Gateway gateway;
  const Scratch& here = gateway.workspace();
  const Scratch there;
};

// Every path below a directory, with each file's content.
inline std::map<std::string, std::string> contents_of(const std::string& root) {
  std::map<std::string, std::string> found;
  for (const auto& entry : fs::recursive_directory_iterator{root}) {
    found[entry.path().lexically_relative(root)] =
        entry.is_regular_file() ? os::read_file(entry.path(), SIZE_MAX).value() : "/";
  }
  return found;
}

}  // namespace sshgate::test
