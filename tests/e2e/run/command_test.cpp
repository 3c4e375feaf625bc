// What a command is given, and what comes back.
#include "e2e/run/fixture.hpp"

namespace sshgate::test {
namespace {

TEST(Run, ReportsBothStreamsAndHowItEnded) {
  const OneHost web;
  struct Case {
    std::string line;
    std::string out;
    std::string err;
    int exit_code;
    std::optional<std::int64_t> remote_code;
    std::string signal;
  };
  const Case cases[] = {
      {"echo a; echo b >&2", "a\n", "b\n", 0, 0},
      {"echo a; exit 7", "a\n", "", 1, 7},
      {"exit 255", "", "", 1, 255},
      {"cat", "", "", 0, 0},
      {"kill -KILL $$", "", "", 1, std::nullopt, "KILL"},
      {"sh -c 'kill -TERM $$'", "", "", 1, std::nullopt, "TERM"},
      {"exec >&- 2>&-; sleep 0.3; exit 4", "", "", 1, 4},
      {"cat <<'END'\n' \\ ! $x\nEND", "' \\ ! $x\n", "", 0, 0},
      {"printf '\\377'", "\uFFFD", "", 0, 0},
      {"[ -t 0 ] || [ -t 1 ] || echo no terminal", "no terminal\n", "", 0, 0},
  };
  for (const auto& each : cases) {
    const auto finished = web.run(each.line, {"--json"});
    const auto answer = finished.json();
    EXPECT_EQ(finished.exit_code, each.exit_code) << each.line << finished;
    EXPECT_EQ(text_at(answer, "stdout"), each.out) << each.line;
    EXPECT_EQ(text_at(answer, "stderr"), each.err) << each.line;
    EXPECT_EQ(integer_at(answer, "exit_code"), each.remote_code) << each.line;
    EXPECT_EQ(text_at(answer, "signal"), each.signal) << each.line;
  }
  EXPECT_EQ(web.run("exit 7", {"--exit-status"}).exit_code, 7);
  EXPECT_EQ(web.run("printf '\\377\\000'").out, std::string("\377\0", 2));
}

TEST(Run, SeveralWordsArePassedLiterally) {
  const OneHost web;
  EXPECT_EQ(web.gateway.call({"run", "web", "--", "printf", "%s|", "a b", "$HOME", "it's", ""}).out,
            "a b|$HOME|it's||");
  EXPECT_THAT(web.gateway.call({"exec", "web", "--", "ls", "/no/*"}).err, HasSubstr("as one word"));
}

TEST(Run, AppliesDirectoryAndVariablesAndKeepsNothing) {
  const OneHost web;
  web.server.home().write("a b/here", "");
  EXPECT_EQ(web.run("ls; printf %s \"$A\"", {"-d", "~/a b", "--env", "A=x=' \n"}).out,
            "here\nx=' \n");
  EXPECT_EQ(web.run("cd /tmp; export A=1; f() { :; }").exit_code, 0);
  EXPECT_EQ(web.run("echo ${A-unset}; [ \"$PWD\" != /tmp ] && ! declare -F f").out, "unset\n");

  const auto missing = web.run("true; touch ~/ran", {"-d", "/no/such"});
  EXPECT_EQ(missing.exit_code, 1);
  EXPECT_THAT(missing.err, HasSubstr("cannot enter the directory \"/no/such\""));
  EXPECT_FALSE(web.server.home().exists("ran"));
}

TEST(Run, RefusesBadInputBeforeConnecting) {
  const OneHost web;
  web.gateway.workspace().write("utf16.sh", std::string("\xff\xfei\0d\0", 6));
  const std::pair<Words, std::string> cases[] = {
      {{"run", "web"}, "command is missing"},
      {{"run", "web", "--", " "}, "command is missing"},
      {{"run", "web", "--env", "A", "--", "id"}, "has no `=`"},
      {{"run", "web", "--env", "A;id=1", "--", "id"}, "cannot be the name of a variable"},
      {{"run", "web", "--sudo", "--su", "--", "id"}, "cannot both be given"},
      {{"run", "web", "--timeout", "0", "--", "id"}, "zero"},
      {{"run", "web", "--batch", "0", "--", "id"}, "--batch cannot be 0"},
      {{"run", "web", "--command-file", "utf16.sh"}, "not UTF-8"},
      {{"run", "web", "--command-file", "missing.sh"}, "missing.sh"},
      {{"run", "web", "--command-file", "utf16.sh", "--", "id"}, "cannot both be given"},
      {{"run", "web", "--secret", "A=nothing", "--", "id"}, "no secret named"},
  };
  for (const auto& [words, message] : cases) {
    const auto finished = web.gateway.call(words);
    EXPECT_EQ(finished.exit_code, 2) << message << finished;
    EXPECT_THAT(finished.err, HasSubstr(message));
  }
  EXPECT_THAT(web.server.log(), Not(HasSubstr("Accepted")));
}

TEST(Run, PassesInputOnUntouched) {
  const OneHost web;
  const auto bytes = "touch ~/ran\n" + awkward_bytes();
  for (const auto& options : {Words{"-i"}, Words{"-i", "--pty"}}) {
    const auto finished = call_with_input(web.gateway, web.words("cat > ~/got", options), bytes);
    EXPECT_EQ(finished.exit_code, 0) << finished;
    EXPECT_EQ(finished.out, "");
    EXPECT_TRUE(web.server.home().read("got") == bytes) << options.back();
  }
  // Input that the command leaves unread is not for the runner either.
  EXPECT_EQ(call_with_input(web.gateway, web.words("true", {"-i"}), bytes).exit_code, 0);
  EXPECT_FALSE(web.server.home().exists("ran"));

  web.gateway.workspace().write("input", "a\r\nb");
  EXPECT_EQ(web.run("cat", {"--stdin-file", "input"}).out, "a\r\nb");
}

TEST(Run, MovesMuchDataBothWaysAtOnce) {
  const OneHost web;
  std::string text;
  while (text.size() < 20'000'000) text += "line " + std::to_string(text.size()) + " of the log\n";
  const auto finished =
      call_with_input(web.gateway, web.words("{ tee >(cat >&3); } 3>&2 | cat", {"-i"}), text);
  EXPECT_EQ(finished.exit_code, 0);
  EXPECT_TRUE(finished.out == text) << finished.out.size();
  EXPECT_TRUE(finished.err == text) << finished.err.size();
}

TEST(Run, ReadsACommandFileAsPeopleSaveIt) {
  const OneHost web;
  web.gateway.workspace().write("script.sh", "\xEF\xBB\xBFif true; then\r\n  echo é\r\nfi\r\n\r\n");
  EXPECT_EQ(web.gateway.call({"run", "web", "--command-file", "script.sh"}).out, "é\n");

  std::string script;
  for (int line = 0; line < 5000; ++line) script += "true 'one line of a long script'\n";
  web.gateway.workspace().write("long.sh", script + "cat");
  EXPECT_EQ(
      call_with_input(web.gateway, {"run", "web", "-i", "--command-file", "long.sh"}, "in").out,
      "in");

  EXPECT_EQ(
      web.gateway.call({"run", "web", "--command-file", web.gateway.home().path("policy.yaml")})
          .exit_code,
      6);
}

TEST(Run, AnApprovedRequestHoldsWhatItsFilesHeld) {
  const OneHost web;
  web.gateway.set_policy("mode: ask\n");
  web.gateway.workspace().write("script.sh", "cat > ~/got");
  web.gateway.workspace().write("input", "approved");
  const auto id = text_at(
      web.gateway.json({"run", "web", "--command-file", "script.sh", "--stdin-file", "input"}),
      "id");
  web.gateway.workspace().write("script.sh", "touch ~/swapped");
  web.gateway.workspace().write("input", "swapped");
  ASSERT_EQ(web.gateway.call({"approve", id}).exit_code, 0);
  const auto finished = web.gateway.call({"wait", id});
  ASSERT_EQ(finished.exit_code, 0) << finished;
  EXPECT_EQ(web.server.home().read("got"), "approved");
  EXPECT_FALSE(web.server.home().exists("swapped"));
}

TEST(Run, OnATerminalNothingIsEchoedCutOrPaged) {
  const OneHost web;
  const std::string long_word(6000, 'y');
  EXPECT_EQ(
      web.run("[ -t 0 ] && [ -t 1 ] && cat && echo $PAGER >&2 && echo " + long_word + " # \x15",
              {"--pty"})
          .out,
      "cat\n" + long_word + "\n");
}

TEST(Run, DropsLoginNoiseAndSeesAnEditedProfile) {
  const OneHost web;
  const auto& home = web.server.home();
  home.write(".bashrc", "echo welcome; printf 'no newline' >&2; set -x\n");
  home.write(".profile", "echo profile; PATH=$HOME/bin:$PATH\n");
  home.write("bin/own-tool", "#!/bin/sh\necho found\n", 0700);

  const auto quiet = web.run("echo a");
  EXPECT_EQ(quiet.out + quiet.err, "a\n");
  const auto missing = web.run("own-tool", {"--exit-status"});
  EXPECT_EQ(missing.exit_code, 127);
  EXPECT_THAT(missing.err, HasSubstr("--login"));
  EXPECT_EQ(web.run("own-tool", {"--login"}).out, "found\n");

  EXPECT_EQ(web.run("echo 'export EDITED=yes' >> ~/.bashrc").exit_code, 0);
  EXPECT_EQ(web.run("echo $EDITED").out, "yes\n");
}

TEST(Run, DecodesTheHostsCharset) {
  const OneHost web{{}, "charset: GBK"};
  // Cut inside a character, and ending inside another.
  EXPECT_EQ(web.run("printf '\\326'; sleep 0.2; printf '\\320\\316\\304\\326'").out, "中文\uFFFD");
}

TEST(Run, InjectsASecretThatNeitherArgvNorOutputShows) {
  const OneHost web;
  const std::string value = "it's $a made-up value";
  ASSERT_EQ(
      call_with_input(web.gateway, {"secret", "set", "db", "--hosts", "web", "--stdin"}, value)
          .exit_code,
      0);
  const auto finished =
      web.run("printf %s \"$PW\" > ~/got; cat /proc/[0-9]*/cmdline > ~/ps; echo \"$PW\"",
              {"--secret", "PW=db", "--json"});
  ASSERT_EQ(finished.exit_code, 7) << "a secret asks, even on a trusted host" << finished;
  const auto id = text_at(finished.json(), "id");
  EXPECT_THAT(web.gateway.call({"approvals"}).out, HasSubstr("sets PW from the secret db"));
  ASSERT_EQ(web.gateway.call({"approve", id}).exit_code, 0);
  const auto answer = web.gateway.json({"wait", id});
  EXPECT_EQ(text_at(answer, "stdout"), "«REDACTED»\n");
  EXPECT_EQ(web.server.home().read("got"), value);
  EXPECT_FALSE(contains(web.server.home().read("ps"), "made-up value"));
  EXPECT_THAT(web.gateway.home().read("audit.log"), Not(HasSubstr("made-up value")));

  web.gateway.add_host("other", web.server);
  EXPECT_EQ(web.gateway.call({"run", "other", "--secret", "PW=db", "--", "true"}).exit_code, 2);
}

TEST(Run, AuditsTheHashOfWhatTheCallerGot) {
  const OneHost web;
  ASSERT_EQ(web.run("printf abc").out, "abc");
  const auto closing = web.gateway.audit_records().back();
  EXPECT_EQ(text_at(closing, "stdout_sha256"),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(integer_at(closing, "redactions"), 0);
}

TEST(Inspect, RunsOnlyProvenReadsEvenWhenTrusted) {
  const OneHost web;
  EXPECT_EQ(web.gateway.call({"inspect", "web", "--", "uname -s"}).out, "Linux\n");
  EXPECT_EQ(web.gateway.call({"inspect", "web", "--", "uname; touch ~/ran"}).exit_code, 6);
  EXPECT_FALSE(web.server.home().exists("ran"));
}

TEST(Run, ShellNoneSendsTheBareCommandOnce) {
  const Scratch device;
  const auto stub = device.write(
      "stub",
      "#!/bin/sh\necho \"$SSH_ORIGINAL_COMMAND\" | tee -a " + device.path("seen") + "\nexit 3\n",
      0700);
  const OneHost web{{.config = "ForceCommand " + stub + "\n"}, "shell: none"};
  const auto answer = web.json("show version");
  EXPECT_EQ(text_at(answer, "stdout"), "show version\n");
  EXPECT_EQ(integer_at(answer, "exit_code"), 3);
  EXPECT_EQ(web.run("show version", {"-d", "/tmp"}).exit_code, 2);
  EXPECT_EQ(device.read("seen"), "show version\n");
}

TEST(Run, AForcedCommandIsSentNothingAndTriedOnce) {
  const Scratch device;
  const auto stub = device.write(
      "stub",
      "#!/bin/sh\ncd " + device.path() +
          "; echo once >> runs\n"
          "echo \"$SSH_ORIGINAL_COMMAND\" | tee /dev/stderr; timeout 0.5 cat >> input\n",
      0700);
  const OneHost web{{.config = "ForceCommand " + stub + "\n"}};
  const auto finished = web.run("echo hello");
  EXPECT_EQ(finished.exit_code, 1);
  EXPECT_THAT(finished.err, HasSubstr("shell: none"));
  EXPECT_EQ(device.read("runs"), "once\n");
  EXPECT_EQ(device.read("input"), "");
}

}  // namespace
}  // namespace sshgate::test
