// sudo, su and login shells, with real accounts.
#include <csignal>
#include <filesystem>

#include "e2e/run/fixture.hpp"
#include "support/accounts.hpp"

namespace sshgate::test {
namespace {

const std::string kAccountPassword = "it's $made \"up\" \\1";

// Each account is a host of the same name, whose sudo and su passwords are stored.
struct Machine {
  Machine(const Words& names, const std::string& sudoers,
          const std::string& stored = kAccountPassword)
      : accounts({.accounts = accounts_named(names),
                  .root_password = kAccountPassword,
                  .sudoers = sudoers}) {
    gateway.environment["STORED"] = stored;
    for (const auto& name : names) {
      accounts.add_host(gateway, name, name,
                        "allow_sudo: true, sudo_password: 'env:STORED', su_password: 'env:STORED'");
    }
  }

  static std::vector<Account> accounts_named(const Words& names) {
    std::vector<Account> list;
    for (const auto& name : names) list.push_back({.name = name, .password = kAccountPassword});
    return list;
  }

  Finished run(Words words, const std::string& line, const std::string& input = "") const {
    words.insert(words.begin(), "run");
    words.insert(words.end(), {"-i", "--", line});
    return call_with_input(gateway, words, input);
  }

  Accounts accounts;
  Gateway gateway;
};

const std::string kEverySudoer =
    "asked ALL=(ALL) ALL\n"
    "unasked ALL=(ALL) NOPASSWD: ALL\n"
    "Defaults:ttyonly requiretty, !use_pty\n"
    "ttyonly ALL=(ALL) ALL\n"
    "Defaults:relayed requiretty, use_pty, lecture=always\n"
    "relayed ALL=(ALL) ALL\n";
const Words kSudoers = {"asked", "unasked", "ttyonly", "relayed"};

TEST(Elevation, ElevatesTheWholeLineAndKeepsItsInputIntact) {
  SKIP_WITHOUT_ACCOUNTS();
  const Machine machine{kSudoers, kEverySudoer};
  const auto input = awkward_bytes();
  for (const auto& host : kSudoers) {
    const auto file = machine.accounts.home_of("root") + "/" + host;
    const auto finished =
        machine.run({host, "--sudo", "-d", "/etc", "--env", "A=b"},
                    "id -u; echo $PWD $A Password:; cat > " + file + "; exit 3", input);
    EXPECT_EQ(finished.out, "0\n/etc b Password:\n") << host << finished;
    EXPECT_THAT(finished.err, HasSubstr("exited with code 3")) << host;
    EXPECT_TRUE(machine.accounts.as_root("cat " + file) == input) << host;
  }
  const auto by_su =
      machine.run({"asked", "--su"}, "id -u; printf Password: >&2; cat; echo ${LC_ALL-}", "input");
  EXPECT_EQ(by_su.out, "0\ninput\n") << by_su;
  EXPECT_EQ(by_su.err, "Password:");
  EXPECT_EQ(machine.run({"asked", "--sudo", "--login"}, "id -u").out, "0\n");
}

TEST(Elevation, FilesTravelIntactWhereSudoDemandsATerminal) {
  SKIP_WITHOUT_ACCOUNTS();
  const Machine machine{{"relayed"}, kEverySudoer};
  const auto file = machine.accounts.home_of("root") + "/file";
  machine.gateway.workspace().write("file", awkward_bytes());
  const auto finished = machine.gateway.call({"upload", "relayed", "--sudo", "file", file});
  ASSERT_EQ(finished.exit_code, 0) << finished;
  EXPECT_TRUE(machine.accounts.as_root("cat " + file) == awkward_bytes());
  machine.run({"relayed", "--sudo", "--output", "copy"}, "echo warning >&2; cat " + file);
  EXPECT_TRUE(machine.gateway.workspace().read("copy") == awkward_bytes());
}

const Words kOnTerminals = {"ttyonly", "relayed"};

TEST(Elevation, OnATerminalACommandEndsAsItWouldWithoutOne) {
  SKIP_WITHOUT_ACCOUNTS();
  const Machine machine{kOnTerminals, kEverySudoer};
  const std::vector<std::pair<std::string, int>> endings = {
      {"exec sh -c 'exit 4'", 4},
      {"trap 'exit 5' EXIT", 5},
      {"trap 'exit 6' INT; kill -INT $$; echo missed", 6},
      {"exec >/dev/null; set -e; false", 1},
      {"kill -KILL $$; echo missed", 137}};
  for (const auto& host : kOnTerminals) {
    for (const auto& [ending, code] : endings) {
      const auto finished = machine.run({host, "--sudo"}, "echo a; printf 'b\\036' >&2; " + ending);
      EXPECT_EQ(finished.out, "a\nb\036") << host << ending << finished;
      EXPECT_THAT(finished.err, HasSubstr("exited with code " + std::to_string(code))) << ending;
    }
    EXPECT_THAT(machine.run({host, "--sudo", "-d", "/missing"}, "id").err,
                HasSubstr("cannot enter"));
    EXPECT_EQ(machine.run({host, "--sudo", "--pty", "--login"}, "id -u >/dev/tty").out, "0\n");
  }
}

TEST(Elevation, UnreadInputLeavesNoSudoBehindOnATerminal) {
  SKIP_WITHOUT_ACCOUNTS();
  const Machine machine{{"relayed"}, kEverySudoer};
  // The watcher's parent is sudo's monitor, whose parent is sudo.
  const std::string say_sudo =
      "p=$PPID; for _ in 1 2; do read -r _ _ _ p _ </proc/$p/stat; done; printf %s $p";
  for (int round = 0; round < 12; ++round) {
    const auto line = round % 2 == 0 ? say_sudo : say_sudo + "; kill 0";
    const auto finished = machine.run({"relayed", "--sudo"}, line, std::string(300'000, 'x'));
    ASSERT_THAT(finished.out, testing::MatchesRegex("[0-9]+")) << finished;
    EXPECT_TRUE(eventually([&] { return !is_running(finished.out); }));
  }

  machine.gateway.workspace().write("input", std::string(3'000'000, 'x'));
  Child cut_off{
      machine.gateway.invocation({"run", "relayed", "--sudo", "--pty", "--stdin-file", "input",
                                  "--", "sleep 0.5; " + say_sudo + "; echo; sleep 100"})};
  const auto sudo = cut_off.read_through("\n");
  machine.gateway.stop_daemon(SIGKILL);
  EXPECT_TRUE(eventually([&] { return !is_running(sudo); }));
}

TEST(Elevation, ATerminalThatSudoDemandsEndsNoHandlerOrBackgroundProcess) {
  SKIP_WITHOUT_ACCOUNTS();
  const Machine machine{kOnTerminals, kEverySudoer};
  for (const auto& host : kOnTerminals) {
    const auto file = machine.accounts.home_of("root") + "/" + host;
    machine.run({host, "--sudo"}, "{ sleep 0.5; echo late >" + file + "; } >/dev/null 2>&1 &");
    EXPECT_TRUE(eventually([&] {
      return machine.accounts.as_root("cat " + file + " || :") == "late\n";
    })) << host;
    const auto stopped = machine.run({host, "--sudo", "-t", "3s"},
                                     "trap 'sleep 0.3; echo cleaned $?' TERM; sleep 60 & wait");
    EXPECT_EQ(stopped.out, "cleaned 0\n") << host << stopped;
  }
}

TEST(Elevation, OutputIsAPipeThoughSudoDemandsATerminal) {
  SKIP_WITHOUT_ACCOUNTS();
  const Machine machine{kOnTerminals, kEverySudoer};
  for (const auto& host : kOnTerminals) {
    EXPECT_EQ(machine.run({host, "--sudo"}, "exec > >(sleep 0.2; cat); echo late").out, "late\n");
    const auto held =
        machine.run({host, "--sudo"}, "while sleep 0.5; do echo; done & echo $! >~/pid");
    EXPECT_THAT(held.err, HasSubstr("still holds")) << host << held;
    const auto writer =
        machine.accounts.as_root("cat " + machine.accounts.home_of("root") + "/pid");
    EXPECT_TRUE(eventually([&] { return !is_running(writer); })) << host;
  }
}

TEST(Elevation, InlineSudoWorksAndTeeNeverGetsThePassword) {
  SKIP_WITHOUT_ACCOUNTS();
  const Machine machine{kSudoers, kEverySudoer};
  for (const auto& host : kSudoers) {
    const auto file = machine.accounts.home_of("root") + "/" + host;
    const auto finished =
        machine.run({host}, "sudo tee " + file + " >/dev/null; echo $(sudo id -u)", "only this\n");
    EXPECT_EQ(finished.out, "0\n") << host << finished;
    EXPECT_EQ(machine.accounts.as_root("cat " + file), "only this\n") << host;
  }
  EXPECT_EQ(machine.run({"asked"}, "sudo id -u").out, "0\n");
  // What sudo remembered is not there for the next call.
  EXPECT_EQ(machine.run({"asked"}, "s=su; ${s}do -n id -u").out, "");
  EXPECT_THAT(machine.run({"asked"}, "(sudo id -u; exit $?)").err, HasSubstr("give --sudo"));
}

TEST(Elevation, ALineThatCallsSudoHasNoWayToThePassword) {
  SKIP_WITHOUT_ACCOUNTS();
  const Machine machine{{"asked"}, kEverySudoer};
  // Written to a file, so that masking hides nothing from this test.
  const auto finished = machine.run(
      {"asked"},
      "sudo true && { set; cat /proc/[0-9]*/cmdline /proc/$$/environ;"
      " token=$(grep -aoE 'printf %s: [a-z0-9]+' /proc/$$/cmdline | head -n 1 | cut -c 12-);"
      " sudo -k; sudo -S -p \"$token:password::\" id; cat; echo token=$token; } > ~/seen",
      "");
  const auto seen = machine.accounts.as_root("cat " + machine.accounts.home_of("asked") + "/seen");
  EXPECT_THAT(finished.err, testing::ContainsRegex("[a-z0-9]{20}:password::"));
  EXPECT_TRUE(contains(seen, "token="));
  EXPECT_FALSE(contains(seen, "$made"));
  EXPECT_FALSE(contains(seen, "uid=0(root)"));
}

TEST(Elevation, AWrongPasswordIsTriedOnceAndInputIsNoGuess) {
  SKIP_WITHOUT_ACCOUNTS();
  const Machine machine{{"asked", "ttyonly", "relayed"}, kEverySudoer, "not the password"};
  const auto ran = machine.accounts.home_of("root") + "/ran";
  const std::pair<Words, std::string> cases[] = {{{"asked", "--sudo"}, "touch " + ran},
                                                 {{"ttyonly", "--sudo"}, "touch " + ran},
                                                 {{"asked", "--su"}, "touch " + ran},
                                                 {{"relayed"}, "sudo -S touch " + ran}};
  const auto right_guesses = kAccountPassword + '\n' + kAccountPassword + '\n';
  for (const auto& [words, line] : cases) {
    const auto finished = machine.run(words, line, right_guesses);
    EXPECT_EQ(finished.exit_code, 9);
    EXPECT_THAT(finished.err, HasSubstr("rejected the stored password;")) << words.back();
  }
  EXPECT_THAT(machine.run({"asked", "--sudo"}, "touch " + ran).err, HasSubstr("not sent again"));
  EXPECT_EQ(machine.accounts.as_root("test -e " + ran + " || echo absent"), "absent\n");

  auto mended = machine.gateway.invocation({"run", "asked", "--sudo", "--", "id -u"});
  mended.environment["STORED"] = kAccountPassword;
  EXPECT_EQ(run_program(mended).out, "0\n");
}

TEST(Elevation, SaysWhatIsMissingWithoutNamingTheAccount) {
  SKIP_WITHOUT_ACCOUNTS();
  const Machine machine{{"asked", "unasked", "outsider"}, kEverySudoer};
  machine.accounts.add_host(machine.gateway, "bare", "asked", "allow_sudo: true");
  machine.accounts.add_host(machine.gateway, "free", "unasked",
                            "allow_sudo: true, sudo_user: outsider");
  machine.accounts.add_host(machine.gateway, "closed", "unasked");
  machine.accounts.add_host(machine.gateway, "stranger", "outsider",
                            "allow_sudo: true, sudo_password: 'env:STORED'");

  EXPECT_EQ(machine.run({"free", "--sudo"}, "id -un").out, "outsider\n");
  EXPECT_THAT(machine.run({"bare", "--sudo"}, "id").err, HasSubstr("none is stored"));
  EXPECT_THAT(machine.run({"bare", "--su"}, "id").err, HasSubstr("none is stored"));
  EXPECT_EQ(machine.run({"closed", "--sudo"}, "id").exit_code, 6);
  EXPECT_EQ(machine.run({"closed"}, "sudo id").exit_code, 6);
  EXPECT_THAT(machine.run({"stranger", "--sudo"}, "id").err,
              testing::AllOf(HasSubstr("did not run"), Not(HasSubstr("outsider"))));
}

TEST(Elevation, RunsTheOneCommandThatSudoersAllows) {
  SKIP_WITHOUT_ACCOUNTS();
  const Machine machine{{"asked", "unasked"},
                        "asked ALL=(root) /usr/bin/id -u, /usr/bin/cat\n"
                        "unasked ALL=(root) NOPASSWD: /usr/bin/id -u, /usr/bin/cat\n"};
  machine.accounts.add_host(machine.gateway, "bare", "unasked", "allow_sudo: true");
  for (const std::string host : {"asked", "unasked", "bare"}) {
    EXPECT_EQ(machine.run({host, "--sudo"}, "id -u").out, "0\n") << host;
    EXPECT_EQ(machine.run({host, "--sudo"}, "cat", "input").out, "input") << host;
  }
  for (const std::string line : {"id -g", "id -u; id -u"}) {
    const auto finished = machine.run({"asked", "--sudo"}, line);
    EXPECT_EQ(finished.out, "");
    EXPECT_THAT(finished.err, HasSubstr("exact commands")) << line;
  }
}

TEST(Elevation, AnElevatedCommandIsReallyStopped) {
  SKIP_WITHOUT_ACCOUNTS();
  const Machine machine{kSudoers, kEverySudoer};
  const std::string stubborn = "trap \"\" TERM HUP; sleep 90 & echo $!; wait";
  const Words cases[] = {{"run", "asked", "--sudo", "--", stubborn},
                         {"run", "relayed", "--sudo", "--", stubborn},
                         {"run", "asked", "--su", "--", stubborn},
                         {"run", "asked", "--", "sudo sh -c '" + stubborn + "'"},
                         {"run", "relayed", "--", "sudo sh -c '" + stubborn + "'"}};
  std::vector<std::pair<std::unique_ptr<Child>, std::string>> calls;
  for (const auto& words : cases) {
    auto call = std::make_unique<Child>(machine.gateway.invocation(words));
    auto pid = call->read_through("\n");
    call->signal(SIGINT);
    calls.emplace_back(std::move(call), std::move(pid));
  }
  for (std::size_t index = 0; index < calls.size(); ++index) {
    EXPECT_THAT(calls[index].first->finish().err, HasSubstr("the command was stopped")) << index;
    EXPECT_FALSE(is_running(calls[index].second)) << index;
  }
}

TEST(LoginShells, AllRunTheSameLineInBash) {
  SKIP_WITHOUT_ACCOUNTS();
  const Scratch links;
  std::filesystem::permissions(links.path(), std::filesystem::perms::others_exec,
                               std::filesystem::perm_options::add);
  std::filesystem::create_symlink(find_program("busybox"), links.path("ash"));
  AccountsOptions options{.accounts = {{.name = "in-busybox", .shell = links.path("ash")}}};
  for (const std::string shell : {"dash", "zsh", "fish", "tcsh"}) {
    options.accounts.push_back({.name = "in-" + shell, .shell = find_program(shell)});
  }
  const Accounts accounts{options};
  const Gateway gateway;
  for (const auto& account : options.accounts) {
    accounts.add_host(gateway, account.name, account.name);
    for (const std::string way : {"--no-pty", "--pty", "--login"}) {
      const auto finished =
          gateway.call({"run", account.name, way, "--", "[[ a ]] && cat <<'END'\n' \\ ! \"\nEND"});
      EXPECT_EQ(finished.out + finished.err, "' \\ ! \"\n") << account.name << way;
    }
  }
}

}  // namespace
}  // namespace sshgate::test
