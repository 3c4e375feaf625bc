#include "output/store.hpp"

#include <filesystem>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/os/file.hpp"
#include "output/query.hpp"
#include "support/results.hpp"
#include "support/scratch.hpp"

namespace sshgate::output {
namespace {

const OutputKey kStoredKey{.uid = 7, .id = "r_1", .host = "web-1.example"};

// "line 1" to "line COUNT", the last without its line feed.
void write_numbered_lines(Spool& spool, int count) {
  std::string lines;
  for (int number = 1; number <= count; ++number) {
    lines += fmt::format("line {}{}", number, number < count ? "\n" : "");
    if (number % 500 == 0 || number == count) spool.append(std::exchange(lines, {}));
  }
}

Query grep_for(const std::string& pattern, Query query = {}) {
  query.filter = test::must(LineFilter::compile(pattern));
  return query;
}

// The numbers of the lines found, each checked against its text and offset.
std::vector<std::uint64_t> numbers_found(const StoredStream& stored, const Query& query) {
  std::vector<std::uint64_t> numbers;
  test::must(find_lines(stored, query, [&](const FoundLine& line) {
    EXPECT_EQ(std::stoul(std::string{line.text.substr(5)}), line.number);
    EXPECT_EQ(test::must(read_from(stored, line.offset, line.text.size())).bytes, line.text);
    numbers.push_back(line.number);
    return numbers.size() < 10;
  }));
  return numbers;
}

TEST(StoredOutput, IsFoundByRangePatternAndTail) {
  const test::Scratch scratch;
  write_numbered_lines(*Store{scratch.path()}.create(kStoredKey, Stream::out), 40'000);
  const auto stored = Store{scratch.path()}.find(kStoredKey, Stream::out).value();
  const std::pair<Query, std::vector<std::uint64_t>> cases[] = {
      {{.first_line = 25'000, .last_line = 25'001}, {25'000, 25'001}},
      {{.first_line = 40'000}, {40'000}},
      {{.first_line = 40'001}, {}},
      {{.tail = 2}, {39'999, 40'000}},
      {{.tail = 0}, {}},
      {{.last_line = 2, .tail = 5}, {1, 2}},
      {grep_for("31337"), {31'337}},
      {grep_for("LINE 7$"), {}},
      {grep_for("(?i)^LINE (7|40000)$"), {7, 40'000}},
      {grep_for("[3]{5}| 1$"), {1, 33'333}},
      {grep_for("^$|1\\sline"), {}},
      {grep_for("0000", {.tail = 2}), {30'000, 40'000}},
      {grep_for("0000", {.first_line = 15'000, .last_line = 35'000}), {20'000, 30'000}},
  };
  for (const auto& [query, expected] : cases) EXPECT_EQ(numbers_found(stored, query), expected);
  EXPECT_EQ(test::error_of(LineFilter::compile("(")).code, ErrorCode::invalid);
}

TEST(StoredOutput, KeepsBothEndsOfALongStreamWhileAndAfterItRuns) {
  const test::Scratch scratch;
  const Store store{scratch.path(), {.stream_bytes = 20'000}};
  auto spool = store.create(kStoredKey, Stream::err);
  write_numbered_lines(*spool, 100'000);
  for (int pass = 0; pass < 2; ++pass, spool.reset()) {
    const auto stored = store.find(kStoredKey, Stream::err).value();
    EXPECT_GT(stored.gone_bytes, 800'000);
    EXPECT_THAT(numbers_found(stored, grep_for("line (9|50000|99999)$")),
                testing::ElementsAre(9, 99'999));
    EXPECT_THAT(numbers_found(stored, {.tail = 1}), testing::ElementsAre(100'000));
    EXPECT_THAT(test::must(excerpt_since(stored, 7, {})).text,
                testing::AllOf(testing::StartsWith("line 2\n"), testing::HasSubstr("bytes omitted"),
                               testing::EndsWith("line 99999\nline 100000")));
    EXPECT_EQ(test::must(excerpt_since(stored, stored.size() - 6, {})).text, "100000");
  }
  EXPECT_THAT(store.hosts(7, "r_1"), testing::ElementsAre("web-1.example"));
  EXPECT_THAT(store.hosts(8, "r_1"), testing::IsEmpty());
}

TEST(StoredOutput, GoesWhenTooOldOrOverTheQuota) {
  const test::Scratch scratch;
  const auto key_of = [](int age_hours) { return OutputKey{0, std::to_string(age_hours), "h"}; };
  for (const int hours : {1, 2, 3, 100}) {
    Store{scratch.path()}.create(key_of(hours), Stream::out)->append(std::string(400, 'x'));
    const auto path = scratch.path(fmt::format("v1/0.{}.h.out", hours));
    std::filesystem::last_write_time(
        path, std::filesystem::last_write_time(path) - std::chrono::hours{hours});
  }
  const Store store{scratch.path(), {.total_bytes = 1000}};
  EXPECT_FALSE(store.find(key_of(100), Stream::out));
  EXPECT_TRUE(store.find(key_of(3), Stream::out));
  store.sweep();
  EXPECT_THAT(os::list_directory(scratch.path("v1")),
              testing::ElementsAre("0.1.h.out", "0.2.h.out"));
}

}  // namespace
}  // namespace sshgate::output
