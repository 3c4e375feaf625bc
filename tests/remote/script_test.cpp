// The runner's text, given to real shells on this machine.
#include "remote/posix/script.hpp"

#include <filesystem>

#include <gmock/gmock.h>

#include "support/child.hpp"
#include "support/scratch.hpp"

namespace sshgate::remote::posix {
namespace {

using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

const std::string kToken = "t0ken";

// Sends `bytes` once the runner is ready, and returns what follows `started`, if that comes.
test::Finished converse(Words login, const std::map<std::string, std::string>& environment,
                        const std::function<std::string(const Runner&)>& bytes) {
  Runner runner{.token = kToken};
  login.insert(login.end(), {"-c", bootstrap(runner)});
  test::Child child{{.argv = login, .environment = environment, .keep_input_open = true}};
  child.read_through(kToken + ":ready:");
  runner.bash = child.read_through(":").ends_with("b:");
  child.write(bytes(runner));
  child.close_input();
  auto finished = child.finish();
  const auto started = kToken + ":started:.:";
  if (finished.out.starts_with(started)) finished.out.erase(0, started.size());
  return finished;
}

// A PATH on which there is no bash.
std::string without_bash(const test::Scratch& scratch) {
  for (const std::string name : {"head", "cat"}) {
    std::filesystem::create_symlink(test::find_program(name), scratch.path(name));
  }
  return scratch.path();
}

TEST(Script, BootstrapIsOneLineThatCshAndFishCanQuote) {
  for (const bool pty : {false, true}) {
    EXPECT_EQ(bootstrap({.token = kToken, .pty = pty}).find_first_of("!\\\n"), std::string::npos);
  }
  EXPECT_THAT(bootstrap({.token = kToken}), Not(HasSubstr(kToken + ":")));
}

TEST(Script, EveryLoginShellDeliversTheSameBytes) {
  std::string awkward = "-n ' \\ \\\\ ! !! \" $HOME `id` %s \n\n\t é 漢 ";
  for (int byte = 1; byte < 256; ++byte) awkward += static_cast<char>(byte);
  awkward += "\n\n";
  const Command command{.text = "printf %s \"$V\"\ncat <<'END'\n' \\ ! é\nEND",
                        .environment = {{"V", awkward}}};

  const test::Scratch home;
  const auto bare_path = without_bash(home);
  for (Words login :
       std::vector<Words>{{"bash"}, {"dash"}, {"zsh"}, {"fish"}, {"tcsh"}, {"busybox", "sh"}}) {
    const auto name = login.front();
    login.front() = test::find_program(name);
    ASSERT_NE(login.front(), "") << name << " is listed in scripts/packages.txt";
    for (const auto& path : {std::string{"/usr/bin:/bin"}, bare_path}) {
      const auto finished =
          converse(login, {{"HOME", home.path()}, {"PATH", path}, {"LANG", "C.UTF-8"}},
                   [&](const Runner& runner) { return command_line(runner, command, ""); });
      EXPECT_EQ(finished.out, awkward + "' \\ ! é\n") << name << " with " << path << finished;
      EXPECT_EQ(finished.exit_code, 0) << name;
    }
  }
}

TEST(Script, CommandsBehaveAsUnderPlainBash) {
  const test::Scratch home;
  home.write("a b/marker", "");
  struct Case {
    std::string why;
    Command command;
    std::string out;
    int exit_code = 0;
  };
  const std::string long_script = [] {
    std::string script;
    for (int line = 0; line < 20000; ++line) script += "n=$((n + 1)) # it's é\n";
    return script + "echo $n";
  }();
  const Case cases[] = {
      {"a trailing comment", {.text = "echo a # note"}, "a\n"},
      {"a trailing ampersand", {.text = "echo a &"}, "a\n"},
      {"errexit works", {.text = "set -e; false; echo no"}, "", 1},
      {"the status is the command's", {.text = "exit 255"}, "", 255},
      {"line numbers are the command's",
       {.text = "true\nno-such-program 2>&1 | grep -c 'line 2'"},
       "1\n"},
      {"no variable, function or argument is left",
       {.text = "compgen -v _s; compgen -v BASH_EXEC; declare -F; echo $# $-"},
       "0 hBc\n"},
      {"it is not in ps", {.text = "grep -c needle /proc/$$/cmdline; true"}, "0\n"},
      {"a home-relative directory", {.text = "ls", .directory = "~/a b"}, "marker\n"},
      {"a missing directory runs nothing",
       {.text = "true; echo ran", .directory = "/no/such"},
       "",
       125},
      {"a directory is not shell text", {.text = "echo ran", .directory = "~$(echo)"}, "", 125},
      {"a dash is not the previous directory", {.text = "echo ran", .directory = "-"}, "", 125},
      {"a variable that cannot be set runs nothing",
       {.text = "echo ran", .environment = {{"UID", "5"}}},
       "",
       125},
      {"a lone program takes the shell's place",
       {.text = "sh -c 'grep -c _sg /proc/$PPID/cmdline'"},
       "0\n",
       1},
      {"a lone builtin stays one", {.text = "type -t cd"}, "builtin\n"},
      {"a long script", {.text = long_script}, "20000\n"},
  };
  for (const auto& each : cases) {
    const auto finished =
        converse({"bash"}, {{"HOME", home.path()}, {"OLDPWD", "/"}},
                 [&](const Runner& runner) { return command_line(runner, each.command, ""); });
    EXPECT_EQ(finished.out, each.out) << each.why << finished.err;
    EXPECT_EQ(finished.exit_code, each.exit_code) << each.why;
  }
}

TEST(Script, OnlyAWholeLineIsEvaluated) {
  using Damage = std::function<std::string(std::string)>;
  const std::pair<std::string, Damage> damages[] = {
      {"cut in the text",
       [](const std::string& line) { return line.substr(0, line.find("/tmp")); }},
      {"cut in the terminator",
       [](const std::string& line) { return line.substr(0, line.size() - 2); }},
      {"cut, and then ended",
       [](const std::string& line) { return line.substr(0, line.rfind(" #")) + '\n'; }},
      {"bytes lost from the middle",
       [](std::string line) { return line.erase(line.find("/tmp"), 4); }},
      {"bytes lost from the start", [](std::string line) { return line.erase(0, 1); }},
      {"plain text, as from stdin", [](const std::string&) { return "echo /srv/app\n"; }},
  };
  const test::Scratch home;
  const auto bare_path = without_bash(home);
  for (const auto& padding : {std::string{}, std::string(5000, ' ')}) {
    for (const auto& damage : damages) {
      for (const auto& path : {std::string{"/usr/bin:/bin"}, bare_path}) {
        const auto finished = converse({"/bin/sh"}, {{"PATH", path}}, [&](const Runner& runner) {
          return damage.second(command_line(runner, {.text = "echo /srv/app/tmp" + padding}, ""));
        });
        EXPECT_EQ(finished.out, "") << damage.first;
        EXPECT_NE(finished.exit_code, 0) << damage.first;
      }
    }
  }
}

TEST(Script, WhatFollowsTheLineIsInputAndNeverAProgram) {
  for (const std::string text : {"cat", "false", "exit() { :; }; echo $((1 / 0))"}) {
    std::string second;
    const auto finished = converse({"bash"}, {}, [&](const Runner& runner) {
      second = command_line(runner, {.text = "echo second"}, "");
      return command_line(runner, {.text = text}, "") + second;
    });
    EXPECT_EQ(finished.out, text == "cat" ? second : "") << text;
  }
}

TEST(Script, KnowsAnArgumentVectorFromAShellLine) {
  const std::pair<std::string_view, bool> cases[] = {
      {"systemctl restart nginx", true},
      {"/usr/bin/id -u --x=y 'a; b'", true},
      {"id; id", false},
      {"id > f", false},
      {"A=b id", false},
      {"ls *", false},
      {"echo $HOME", false},
      {"echo 'a", false},
      {"id\nid", false},
      {"", false},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(is_argument_vector(text), expected) << text;
}

}  // namespace
}  // namespace sshgate::remote::posix
