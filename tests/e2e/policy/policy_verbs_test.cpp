#include <gmock/gmock.h>

#include "base/os/file.hpp"
#include "base/text.hpp"
#include "support/gateway.hpp"

namespace sshgate::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

// None of these verbs contacts a host, so there is none behind the names.
class PolicyVerbs : public testing::Test {
 protected:
  PolicyVerbs() {
    for (const char* name : {"web-1", "web-2"})
      gateway.add_host_entry(name, "addr: 127.0.0.1, port: 1, user: nobody");
  }

  std::string succeed(Gateway::Words words) {
    words.insert(words.begin(), "policy");
    const Finished finished = gateway.call(words);
    EXPECT_EQ(finished.exit_code, 0) << finished;
    return finished.out;
  }

  std::string refuse(Gateway::Words words) {
    const std::string before = file();
    words.insert(words.begin(), "policy");
    const Finished finished = gateway.call(words);
    EXPECT_EQ(finished.exit_code, 2) << finished;
    EXPECT_EQ(file(), before);
    return finished.err;
  }

  std::string verdict(const std::string& host, const std::string& line) {
    return text_at(gateway.json({"policy", "test", "--host", host, line}), "verdict");
  }

  void use_editor(const std::string& script) {
    gateway.environment["EDITOR"] = "sh " + gateway.workspace().write("editor", script);
    gateway.environment["TMPDIR"] = drafts.path();
  }

  [[nodiscard]] std::string file() const { return gateway.home().read("policy.yaml"); }

  Gateway gateway{"# Ask first.\nmode: ask  # For now.\n"};
  Scratch drafts;
};

TEST_F(PolicyVerbs, TestShowsEachPartAndExitsZero) {
  EXPECT_THAT(succeed({"test", "uptime"}), StartsWith("allow\n"));
  EXPECT_THAT(succeed({"test", "--host", "web-1", "uptime; rm /srv/\x1b"}),
              AllOf(StartsWith("ask\n"), HasSubstr("allow  uptime"),
                    HasSubstr("deletes /srv/\\x1b"), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(succeed({"test", "--", "rm", "-rf", "/"}),
              AllOf(StartsWith("deny\n"), HasSubstr("guard:")));
  EXPECT_THAT(succeed({"test", "--host", "web-1", "--sudo", "id"}),
              AllOf(StartsWith("deny\n"), HasSubstr("--allow-sudo")));
  EXPECT_THAT(succeed({"test", "-d", "/etc", "cat shadow"}), StartsWith("ask\n"));
  EXPECT_EQ(array_at(gateway.json({"policy", "test", "ls | wc > n"}), "parts").size(), 3U);
  EXPECT_THAT(refuse({"test", "--host", "web1", "ls"}), HasSubstr("web-1"));
}

TEST_F(PolicyVerbs, GlobalRulesAreAddedChangedAndRemoved) {
  succeed({"rule", "add", "pull", "--cmd-regex", "^git pull\\b", "--action", "allow", "--priority",
           "10"});
  EXPECT_EQ(verdict("web-1", "git pull"), "allow");
  succeed({"rule", "update", "pull", "--action", "deny"});
  EXPECT_EQ(verdict("web-1", "git pull"), "deny");
  EXPECT_THAT(succeed({"rule", "ls"}), AllOf(HasSubstr("^git pull\\b"), HasSubstr("10")));
  succeed({"rule", "update", "pull", "--path", "/srv/data", "--access", "read"});
  EXPECT_EQ(verdict("web-1", "cat /srv/data/a"), "deny");

  EXPECT_THAT(refuse({"rule", "add", "x", "--cmd-regex", "a(?!b)", "--action", "deny"}),
              HasSubstr("lookahead"));
  EXPECT_THAT(refuse({"rule", "add", "x", "--cmd-regex", "a"}), HasSubstr("--action"));
  EXPECT_THAT(refuse({"rule", "rm", "pul"}), HasSubstr("\"pull\""));
  succeed({"rule", "rm", "pull"});
  EXPECT_EQ(verdict("web-1", "cat /srv/data/a"), "allow");
  EXPECT_THAT(file(), HasSubstr("# Ask first.\nmode: ask  # For now.\n"));
  EXPECT_THAT(gateway.home().read("audit.log"), HasSubstr("removed from the global rules: pull"));
}

TEST_F(PolicyVerbs, AGroupIsStampedOntoOneHost) {
  succeed({"group", "add", "deploy"});
  for (const char* pattern : {"^make$", "^git pull$"}) {
    succeed({"group", "rule", "add", "deploy", "--cmd-regex", pattern, "--action", "allow"});
  }
  succeed({"host", "rule", "add", "web-1", "--cmd-regex", "^id$", "--action", "deny"});
  succeed({"host", "rule", "add", "web-1", "--from-group", "deploy"});
  succeed({"group", "rule", "rm", "deploy", "0"});
  EXPECT_EQ(verdict("web-1", "make"), "allow");
  EXPECT_EQ(verdict("web-2", "git pull"), "ask");
  EXPECT_THAT(succeed({"group", "rule", "ls", "deploy"}),
              AllOf(HasSubstr("^git pull$"), Not(HasSubstr("make"))));
  EXPECT_THAT(succeed({"group", "ls"}), HasSubstr("host:web-1"));
  EXPECT_THAT(succeed({"host", "rule", "ls", "web-1"}), HasSubstr("deploy"));
  EXPECT_THAT(succeed({"show"}), AllOf(HasSubstr("default mode: ask"), HasSubstr("^make$")));
  EXPECT_THAT(refuse({"host", "rule", "add", "web-3", "--from-group", "deploy"}),
              HasSubstr("web-3"));

  succeed({"group", "rm", "deploy"});
  succeed({"host", "group", "rm", "web-1", "deploy"});
  EXPECT_EQ(verdict("web-1", "make"), "ask");
  EXPECT_EQ(verdict("web-1", "id"), "deny");
  succeed({"host", "rule", "rm", "web-1", "0"});
  EXPECT_EQ(verdict("web-1", "id"), "allow");
  succeed({"host", "rm", "web-1"});
  EXPECT_THAT(succeed({"host", "ls"}), Not(HasSubstr("web-1")));
}

TEST_F(PolicyVerbs, EditMendsABrokenFile) {
  gateway.set_policy("mode: aks\n");
  EXPECT_THAT(refuse({"test", "uptime"}), HasSubstr("line 2"));
  use_editor("sed -i s/aks/trusted/ \"$1\"");
  succeed({"edit"});
  EXPECT_EQ(verdict("web-1", "touch m"), "allow");
  EXPECT_THAT(succeed({"edit"}), HasSubstr("unchanged"));
  EXPECT_THAT(os::list_directory(drafts.path()), testing::IsEmpty());
}

TEST_F(PolicyVerbs, EditKeepsADraftThatItCannotSave) {
  use_editor("echo 'require_sesion: false' >>\"$1\"");
  const std::string error = refuse({"edit"});
  const std::string draft = drafts.path(os::list_directory(drafts.path()).at(0));
  EXPECT_THAT(error, AllOf(HasSubstr("line 4"), HasSubstr("--draft " + draft)));
  use_editor("sed -i s/sesion/session/ \"$1\"");
  succeed({"edit", "--draft", draft});
  EXPECT_THAT(file(), HasSubstr("require_session: false"));
}

TEST_F(PolicyVerbs, EditOffersAnotherTryAtATerminal) {
  use_editor(
      "if grep -q oops \"$1\"; then sed -i 's/oops/# Mended/' \"$1\"; else echo oops >>\"$1\"; fi");
  Invocation invocation = gateway.invocation({"policy", "edit"});
  invocation.on_terminal = true;
  Child child{invocation};
  child.read_through("[Y/n] ");
  child.write("\n");
  EXPECT_EQ(child.finish().exit_code, 0);
  EXPECT_THAT(file(), HasSubstr("# Mended"));
}

TEST_F(PolicyVerbs, EditDoesNotOverwriteAChangeMadeMeanwhile) {
  use_editor("echo '# Mine.' >>\"$1\"; echo '# Theirs.' >>" +
             shell_quote(gateway.home().path("policy.yaml")));
  EXPECT_THAT(gateway.call({"policy", "edit"}).err, HasSubstr("changed while you were editing"));
  EXPECT_THAT(file(), AllOf(HasSubstr("# Theirs."), Not(HasSubstr("# Mine."))));
  EXPECT_THAT(drafts.read(os::list_directory(drafts.path()).at(0)), HasSubstr("# Mine."));
}

}  // namespace
}  // namespace sshgate::test
