#include "yaml/node.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/results.hpp"

namespace sshgate::yaml {
namespace {

using test::error_of;
using test::must;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST(YamlNode, ReadsTypedValuesHoweverTheFileWasSaved) {
  for (const std::string_view text :
       {"é: Web\nn: 22\nok: Yes\nlist: [a, b]\nnone:\n",
        "\xEF\xBB\xBFé: Web\r\nn: 22\r\nok: true\r\nlist:\r\n- a\r\n- b",
        "---\n{é: 'Web', n: '22', ok: on,\n list: [a, b], none: ~}"}) {
    const Node root = must(Node::parse(text, "f.yaml"));
    EXPECT_EQ(must(root["é"].text()), "Web");
    EXPECT_EQ(must(root["é"].one_of({"db", "web"})), "web");
    EXPECT_EQ(must(root["n"].integer(1, 65535)), 22);
    EXPECT_EQ(root["n"].line(), 2U);
    EXPECT_TRUE(must(root["ok"].flag()));
    EXPECT_THAT(must(root["list"].texts()), ElementsAre("a", "b"));
    EXPECT_TRUE(root["none"]["deeper"].is_null());
  }
  EXPECT_TRUE(must(Node::parse("# only a comment\n", "f.yaml")).is_null());
}

TEST(YamlNode, FollowsAliasesAndMerges) {
  const Node root = must(Node::parse("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}\nc: *a\n", "f.yaml"));
  EXPECT_EQ(must(root["b"]["x"].text()), "1");
  EXPECT_EQ(must(root["b"]["y"].text()), "3");
  EXPECT_EQ(must(root["b"].entries()).size(), 2U);
  EXPECT_EQ(must(root["c"]["y"].text()), "2");
}

TEST(YamlNode, RefusesWithPlaceAndCauseButNoValue) {
  std::string laughs = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
  for (int level = 1; level < 10; ++level) {
    laughs += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", level, level - 1);
  }
  const std::pair<std::string, std::string_view> cases[] = {
      {"a: 1\nb: hunter2\nb: 2\n", "f.yaml, line 3, column 1: the key \"b\" is already on line 2"},
      {"a: 1\nb: 'hunter2\n", "from line 2"},
      {"a:\n\tb: hunter2\n", "line 2, column 1"},
      {"a: !hunter2\n", "YAML tag"},
      {"a: &hunter2\n", "YAML anchor"},
      {"a: *hunter2\n", "YAML alias"},
      {"a: &x [*x]\n", "YAML alias"},
      {"a: 1\n---\nb: 2\n", "second document"},
      {"a: 1\nb: hunter2\xFF\n", "line 2, column 11: not UTF-8"},
      {std::string(100'000, '['), "nested more than 64"},
      {laughs, "more than 1000000 values"},
      {std::string(kMaxFileBytes + 1, '#'), "larger than 16"},
  };
  for (const auto& [text, expected] : cases) {
    const Error error = error_of(Node::parse(text, "f.yaml"));
    EXPECT_THAT(error.cause, HasSubstr(expected));
    EXPECT_THAT(error.cause + error.next_step, Not(HasSubstr("hunter2")));
  }
}

TEST(YamlNode, AWrongTypeOrKeyNamesTheKey) {
  const Node root = must(Node::parse("port: hunter2\nrulez: {password:hunter2}\n", "f.yaml"));
  EXPECT_EQ(error_of(root["port"].integer(1, 9)).cause,
            "f.yaml, line 1, column 7: \"port\" must be a whole number from 1 up to 9");
  EXPECT_THAT(error_of(root["rulez"].items()).cause, HasSubstr("must be a list"));
  EXPECT_THAT(error_of(root["rulez"].flag()).cause, HasSubstr("true or false"));
  EXPECT_THAT(error_of(root.only_keys({"port", "rules"})).next_step, HasSubstr("`rules"));
  EXPECT_THAT(error_of(root["rulez"].only_keys({"password"})).cause, Not(HasSubstr("hunter2")));
}

}  // namespace
}  // namespace sshgate::yaml
