#include <regex>

#include <gmock/gmock.h>

#include "base/text.hpp"
#include "e2e/clients/on_path.hpp"
#include "support/results.hpp"

namespace sshgate::test {
namespace {

using testing::HasSubstr;

std::string source_text(const std::string& path) {
  return must(os::read_file(source_path(path), 1 << 20));
}

TEST(Manual, TheReferencePageIsCurrent) {
  EXPECT_TRUE(Gateway{""}.call({"manual"}).out == source_text("docs/reference.md"))
      << "run `sshgate manual > docs/reference.md`";
}

TEST(Manual, TheManPageRendersWithoutWarnings) {
  const auto groff = find_program("groff");
  if (groff.empty()) GTEST_SKIP() << "needs groff";
  const auto page = run_program({.argv = {groff, "-man", "-Tascii", "-P-cbou", "-wall", "-Wbreak"},
                                 .input = Gateway{""}.call({"manual", "man"}).out});
  EXPECT_EQ(page.err, "");
  EXPECT_THAT(page.out, HasSubstr("sshgate audit repair --truncate-broken"));
}

class Completions : public testing::Test {
 protected:
  Completions() {
    gateway.add_host_entry("web-1", "addr: 127.0.0.1, tags: [prod]");
    gateway.add_host_entry("db-1", "addr: 127.0.0.1");
  }
  Gateway gateway;
};

TEST_F(Completions, OfferVerbsOptionsChoicesAndHosts) {
  const std::pair<std::string, std::string> cases[] = {
      {"sshgate aud", "audit\n"},
      {"sshgate help audit v", "verify\n"},
      {"sshgate run ", "db-1\ntag:prod\nweb-1\n"},
      {"sshgate --json exec -d /srv db-1,w", "db-1,web-1\n"},
      {"sshgate run web-1 ", ""},
      {"sshgate run web-1 --dir", "--directory\n"},
      {"sshgate run web-1 -- ls --", ""},
      {"sshgate audit ls --host d", "db-1\n"},
      {"sshgate install cl", "claude-code\nclaude-desktop\ncline\n"},
  };
  for (const auto& [line, expected] : cases) {
    EXPECT_EQ(gateway.call({"completions", "bash", "--line", line}).out, expected) << line;
  }
}

TEST_F(Completions, WorkInEachShell) {
  const std::pair<std::string, std::string> shells[] = {
      {"bash", "source <(sshgate completions bash)"},
      {"zsh", "autoload compinit; compinit -u -D; source <(sshgate completions zsh)"},
      {"fish", ""},
  };
  for (const auto& [shell, set_up] : shells) {
    const auto program = find_program(shell);
    if (program.empty()) GTEST_SKIP() << "needs " << shell;
    if (shell == "fish") {  // It can be asked without a terminal.
      const auto* script = "sshgate completions fish | source; complete -C 'sshgate use tag:p'";
      EXPECT_EQ(run_beside(gateway, {program, "--no-config", "-c", script}).out, "tag:prod\n");
      continue;
    }
    auto invocation = gateway.invocation({});
    invocation.argv = {program, shell == "zsh" ? "-f" : "--norc", "-i"};
    invocation.environment["PATH"] = os::parent_of(program_path("sshgate")) + ":/usr/bin:/bin";
    invocation.environment["TERM"] = "vt100";
    invocation.on_terminal = true;
    invocation.keep_input_open = true;
    Child terminal{invocation};
    terminal.write(set_up + "; PS1=$((6*7))\n");
    terminal.read_through("42");
    terminal.write("sshgate use tag:p\t\n");
    terminal.read_through(" uses ");
    EXPECT_THAT(terminal.read_through("\n"), HasSubstr("tag:prod")) << shell;
  }
}

// Each `sshgate` line of a skill's examples; ID stands for the request before it, and
// /srv/app for `directory`.
void run_examples_of(const std::string& skill, const Gateway& gateway,
                     const std::string& directory) {
  const auto text = source_text("skills/" + skill + "/SKILL.md");
  EXPECT_TRUE(text.starts_with("---\nname: " + skill + "\ndescription: "));
  int examples = 0;
  for (const auto line : split(text, '\n')) {
    if (!line.starts_with("sshgate ")) continue;
    auto command = std::regex_replace(std::string{line}, std::regex{"/srv/app"}, directory);
    if (const std::size_t at = command.find(" ID"); at != std::string::npos) {
      const auto records = gateway.audit_records();
      const auto last = std::find_if(records.rbegin(), records.rend(),
                                     [](const auto& record) { return record.contains("verdict"); });
      command.replace(at + 1, 2, text_at(*last, "id"));
    }
    const auto finished = run_beside(gateway, {"/bin/sh", "-c", command});
    const int expected = contains(line, "--wait") ? 8 : 0;
    EXPECT_EQ(finished.exit_code, expected) << command << '\n' << finished;
    ++examples;
  }
  EXPECT_GT(examples, 2);
}

TEST(Skills, TheirCommandsRun) {
  const Sshd sshd;
  sshd.home().write("app.log", "starting\nERROR: no disk\n");
  sshd.home().write("app.conf", "workers = 2\n");
  for (const auto& skill : os::list_directory(source_path("skills"))) {
    const Gateway gateway;
    gateway.add_host("web-1", sshd);
    gateway.workspace().write("dist/index.html", "hello\n");
    run_examples_of(skill, gateway, sshd.home().path());
  }
}

}  // namespace
}  // namespace sshgate::test
