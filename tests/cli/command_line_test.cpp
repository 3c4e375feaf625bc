#include "front/cli/command_line.hpp"

#include <gmock/gmock.h>

#include "api/arguments.hpp"
#include "api/registry.hpp"
#include "base/text.hpp"
#include "front/cli/local.hpp"
#include "support/child.hpp"
#include "support/results.hpp"

namespace sshgate::cli {
namespace {

using Typed = std::vector<std::string>;

TEST(CommandLine, OptionsStandAnywhereAndTheCommandKeepsItsOwn) {
  const std::pair<Typed, std::string_view> cases[] = {
      {{"run", "web", "--", "a | b"}, R"({"command":"a | b","host":"web"})"},
      {{"proxy", "df -h"}, R"({"command":"df -h"})"},
      {{"run", "a, b", "--command-file", "f"}, R"({"command_file":"f","host":"a, b"})"},
      {{"exec", "-d", "/srv", "web", "--no-pty", "--", "ls -d"},
       R"({"directory":"/srv","pty":false,"command":"ls -d","host":"web"})"},
      {{"run", "--", "ls", "-d", "a b", "--json"},
       R"({"command":"ls -d 'a b' --json","argument_vector":true})"},
      {{"run", "-c", "web", "uptime", "--timeout=5s"},
       R"({"host":"web","timeout":"5s","command":"uptime"})"},
      {{"run", "web", "-nt5", "--env", "A=1", "--env=B=--", "--command", "--"},
       R"({"stdin":false,"timeout":"5","env":["A=1","B=--"],"command":"--","host":"web"})"},
      {{"--session", "s", "approve", "r_1", "--session"}, R"({"session":true,"id":"r_1"})"},
      {{"deny", "r_1", "--", "-no-"}, R"({"id":"r_1","reason":"-no-"})"}};
  for (const auto& [typed, expected] : cases) {
    EXPECT_EQ(to_json(test::must(parse_command_line(typed)).arguments), expected);
  }
}

TEST(CommandLine, GlobalOptionsStandBeforeOrAfterTheVerb) {
  const auto line = test::must(parse_command_line({"--home", "/h", "daemon", "status", "--json"}));
  EXPECT_EQ(line.operation->name, "daemon status");
  EXPECT_EQ(to_json(line.globals), R"({"home":"/h","json":true})");
}

TEST(CommandLine, AMistakeNamesTheWayOut) {
  const std::pair<Typed, std::string> cases[] = {
      {{"rnu", "web"}, "did you mean `sshgate run`?"},
      {{"daemon", "stpo"}, "did you mean `sshgate daemon stop`?"},
      {{"docker", "ps"}, "goes after `sshgate run HOST --`"},
      {{"session", "hold"}, "there is no command"},
      {{"run", "web", "--timout", "5"}, "did you mean --timeout?"},
      {{"run", "web", "--dir", "/"}, "has no option \"--dir\""},
      {{"run", "web", "--timeout"}, "--timeout needs a value"},
      {{"run", "web", "--pty=1"}, "--pty takes no value"},
      {{"run", "web", "-i", "-n"}, "given twice"},
      {{"run", "web", "ls", "-la"}, "put `--` before the command"},
      {{"run", "web", "ls", "-d", "/srv"}, "put `--` before the command"},
      {{"run", "web", "df", "-h"}, "put `--` before the command"},
      {{"upload", "web", "-r", "dist", "/srv/www"}, "all by position or all by name"},
      {{"--frob"}, "see `sshgate help`"},
      {{"run", "web", "rm", "a"}, "put `--` before the command"},
      {{"status", "r_1", "r_2"}, "has no use for \"r_2\""}};
  for (const auto& [typed, advice] : cases) {
    const auto error = test::error_of(parse_command_line(typed));
    EXPECT_THAT(error.cause + ' ' + error.next_step, testing::HasSubstr(advice));
  }
}

// shfmt splits each example as a shell would, without running it.
Typed words_of_example(std::string_view example) {
  const auto tree =
      test::run_program({.argv = {"shfmt", "--to-json"}, .input = std::string{example}});
  const auto words = test::run_program(
      {.argv = {"jq", "-c",
                R"({words: (first(.. | objects | select(.Args[0].Parts[0].Value == "sshgate"))
                    | [.Args[1:][] | [.. | .Value? | strings] | join("")])})"},
       .input = tree.out});
  return texts_at(words.json(), "words");
}

TEST(CommandLine, EveryExampleInTheHelpParses) {
  for (const auto& operation : api::operations()) {
    EXPECT_EQ(operation.runs_in_front, local_handlers().contains(operation.name)) << operation.name;
    for (const auto example : operation.examples) {
      const auto line = parse_command_line(words_of_example(example));
      ASSERT_TRUE(line) << example << ": " << line.error().cause;
      const auto args = api::Arguments::check(*line->operation, line->arguments);
      EXPECT_TRUE(args) << example << ": " << args.error().cause;
    }
  }
}

}  // namespace
}  // namespace sshgate::cli
