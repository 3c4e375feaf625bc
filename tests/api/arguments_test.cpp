#include "api/arguments.hpp"

#include <set>

#include <gmock/gmock.h>

#include "api/registry.hpp"
#include "support/results.hpp"

namespace sshgate::api {
namespace {

Result<Arguments> check_sample(std::string_view text) {
  static const Operation kSample{.name = "sample",
                                 .parameters = {{.name = "path", .required = true},
                                                {.name = "timeout", .type = ValueType::duration},
                                                {.name = "tail", .type = ValueType::integer},
                                                {.name = "pty", .type = ValueType::flag},
                                                {.name = "env", .type = ValueType::texts},
                                                {.name = "kind", .choices = {"local", "remote"}}}};
  return Arguments::check(kSample, test::must(parse_json_object(text)));
}

TEST(Arguments, TakeWhatPlainlyMeansTheRightThing) {
  const auto args = test::must(check_sample(
      R"({"path":7, "timeout":30.0, "tail":"12", "pty":"True", "env":"A=1", "kind":"Local"})"));
  EXPECT_EQ(
      to_json(args.values()),
      R"({"path":"7","timeout":"30000ms","tail":12,"pty":true,"env":["A=1"],"kind":"local"})");
  EXPECT_EQ(args.duration("timeout"), Duration{30'000});
  EXPECT_FALSE(test::must(check_sample(R"({"path":"a", "tail":null})")).has("tail"));
}

TEST(Arguments, AWrongOneSaysHowToMendIt) {
  const std::pair<std::string_view, std::string> cases[] = {
      {R"({})", "needs `path`"},
      {R"({"path":"a", "timeot":1})", "did you mean `timeout`?"},
      {R"({"path":"a", "timeout":5000})", "write 5000s or 5000ms"},
      {R"({"path":"a", "tail":1.5})", "give a whole number"},
      {R"({"path":["a"]})", "give a string"},
      {R"({"path":"a", "kind":"both"})", "one of local, remote"}};
  for (const auto& [text, advice] : cases) {
    const auto error = test::error_of(check_sample(text));
    EXPECT_THAT(error.cause + ' ' + error.next_step, testing::HasSubstr(advice));
  }
}

TEST(Registry, NoNameMeansTwoThingsAndEveryVerbIsExplained) {
  std::set<std::string_view> names;
  for (const auto& operation : operations()) {
    EXPECT_TRUE(names.insert(operation.name).second) << operation.name;
    for (const auto alias : operation.aliases) EXPECT_TRUE(names.insert(alias).second) << alias;
    EXPECT_FALSE(operation.summary.empty()) << operation.name;
    for (const auto& parameter : operation.parameters) {
      EXPECT_EQ(operation.parameter(parameter.name), &parameter) << operation.name;
    }
  }
}

}  // namespace
}  // namespace sshgate::api
