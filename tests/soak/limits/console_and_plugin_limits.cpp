#include <fmt/core.h>

#include "base/text.hpp"
#include "e2e/editor/running_editor.hpp"
#include "soak/limits/trial.hpp"
#include "soak/parts/confinement.hpp"

namespace sshgate::soak {
namespace {

// An editor under the same caps as the daemon.
class CappedEditor : public test::RunningEditor {
 public:
  explicit CappedEditor(const Trial& t) : RunningEditor(t.gateway) {
    t.set_passphrase();
    for (const auto& [pid, command] : other_processes()) {
      if (contains(command, "sshgate-editor " + t.gateway.home().path() + ' ')) pid_ = pid;
    }
    cap_processor_time(pid_);
  }
  CappedEditor(const CappedEditor&) = delete;
  CappedEditor& operator=(const CappedEditor&) = delete;
  ~CappedEditor() { expect_memory_within_cap(pid_); }

 private:
  int pid_ = 0;
};

std::string unlock_five_tabs(const Trial& t) {
  CappedEditor editor{t};
  std::vector<std::string> pages(5);
  for (auto& page : pages) page = text_at(editor.unlock(), "page");
  editor.page = pages[1];
  EXPECT_EQ(text_at(editor.call("draft open"), "status"), "ok");
  editor.page = pages[0];
  return to_json(editor.call("draft open"));
}

std::string send_the_editor_too_much(const Trial& t) {
  CappedEditor editor{t};
  const auto with_head = [&](std::size_t size) {
    return editor.request("GET /", "", {{"Cookie", std::string(size, 'a')}}).status;
  };
  const auto with_body = [&](const std::string& target, std::size_t size) {
    return editor.request("POST " + target, "{}" + std::string(size - 2, ' ')).status;
  };
  const auto locked = fmt::format("{} {}, {} {}", with_head(31'000), with_head(32'769),
                                  with_body("/api/state", 16'384), with_body("/api/state", 16'385));
  editor.unlock();
  const auto announced =
      editor.request("POST /api/call", "", {{"Content-Length", std::to_string(64 * kMiB + 1)}});
  return fmt::format("{}, {} {}", locked, with_body("/api/call", kMiB), announced.status);
}

std::string leave_a_request_unfinished(const Trial& t) {
  const CappedEditor editor{t};
  const auto socket = test::connect_to_loopback(editor.port);
  EXPECT_TRUE(os::write_all(socket.get(), "GET / HTTP/1.1\r\n"));
  if (!os::wait_readable({socket.get()}, Clock::now() + test::kPatience)) return "awaited";
  return os::read_all(socket.get(), kMiB, "the reply") == "" ? "closed" : "answered";
}

std::string connect_to_the_editor_too_often(const Trial& t) {
  const CappedEditor editor{t};
  std::vector<os::Fd> idle(128);
  for (auto& socket : idle) socket = test::connect_to_loopback(editor.port);
  const auto status = editor.request("GET /").status;
  idle.pop_back();
  EXPECT_TRUE(test::eventually([&] { return editor.request("GET /").status == 200; }));
  return status == 0 ? "closed" : "answered";
}

std::string save_a_long_draft(const Trial& t) {
  CappedEditor editor{t};
  editor.unlock();
  const auto draft = editor.call("draft open");
  const auto comments = repeated('#' + std::string(999, 'a') + '\n', 300);
  const auto saved = editor.call("draft save", {{"inventory", text_at(draft, "inventory")},
                                                {"policy", text_at(draft, "policy") + comments},
                                                {"revision", text_at(draft, "revision")}});
  for (const auto& record : t.gateway.audit_records()) {
    if (text_at(record, "event") != "draft_diff" || !flag_at(record, "cut")) continue;
    return fmt::format("cut to {} bytes", text_at(record, "diff").size());
  }
  return to_json(saved);
}

// Its program writes a line of `size` bytes, or nothing for 0. Without one it asks for steps for
// ever.
void install_plugin(const Trial& t) {
  t.gateway.workspace().write("trial/main", R"sh(#!/bin/sh
read -r call
size=$(echo "$call" | sed -n 's/.*"size":\([0-9]*\).*/\1/p')
[ "$size" != 0 ] || exec sleep 600
[ -z "$size" ] || exec printf "%-${size}s\n" '{"text":"done"}'
while echo '{"ask":"nothing"}' && read -r _; do :; done
)sh",
                              0700);
  t.gateway.workspace().write("trial/plugin.yaml", R"(name: trial
summary: Goes past limits
program: main
commands:
  say:
    summary: Say
    parameters: {words: {type: list, positional: true}}
    run: echo {words}
  tabulate:
    summary: Tabulate
    parameters: {path: {positional: true, required: true}}
    run: cat {path}
    table: {columns: [line]}
  converse:
    summary: Converse
    parameters: {size: {type: integer}}
)");
  const auto installed = t.gateway.call({"plugins", "install", "./trial"});
  EXPECT_EQ(installed.exit_code, 0) << installed;
}

std::string give_a_plugin_too_much(const Trial& t) {
  install_plugin(t);
  EXPECT_THAT(t.cli({"say", "web", std::string(4097, 'a')}), HasSubstr("1 to 4096 bytes"));
  Trial::Words say = {"say", "web"};
  say.insert(say.end(), 101, "a");
  return t.cli(say);
}

std::string tabulate_too_much(const Trial& t) {
  install_plugin(t);
  const auto table = t.gateway.json({"tabulate", "web", t.file(repeated("row{0}\n", 2001))});
  EXPECT_EQ(array_at(table, "rows").size(), 2000U);
  EXPECT_TRUE(flag_at(table, "truncated"));
  EXPECT_THAT(t.cli({"output", text_at(table, "id"), "--tail=1"}), HasSubstr("row2000"));
  return t.cli({"tabulate", "web", t.hollow(32 * kMiB + 1)});
}

std::string let_a_program_say_too_much(const Trial& t) {
  install_plugin(t);
  const auto line_of = [&](std::size_t size) {
    return t.cli({"converse", "web", fmt::format("--size={}", size)});
  };
  EXPECT_THAT(line_of(4 * kMiB), HasSubstr("done"));
  EXPECT_THAT(line_of(4 * kMiB + 1), HasSubstr("a line of over 4"));
  return t.cli({"converse", "web"});
}

std::string let_a_program_say_nothing(const Trial& t) {
  install_plugin(t);
  return test::Child{t.gateway.invocation({"converse", "web", "--size", "0"})}
      .finish(2 * test::kPatience)
      .err;
}

}  // namespace

std::vector<Limit> console_and_plugin_limits() {
  return {
      {"The editor's unlocked tabs", "the page is locked", unlock_five_tabs},
      {"A request to the editor", "200 431, 200 413, 200 413", send_the_editor_too_much},
      {"Time for a request to reach the editor", "closed", leave_a_request_unfinished, Tier::slow},
      {"Connections to the editor", "closed", connect_to_the_editor_too_often},
      {"The diff that is audited when a draft is saved", "cut to 262144 bytes", save_a_long_draft},
      {"A plugin's manifest", "is over 256",
       [](const Trial& t) {
         t.gateway.workspace().write("long/plugin.yaml", std::string(kMiB / 4 + 1, '#'));
         return t.cli({"plugins", "install", "./long"});
       }},
      {"Files in a plugin's folder", "at most 1000 files and 32",
       [](const Trial& t) {
         std::ignore = t.hollow(32 * kMiB + 1, t.gateway.workspace().write("big/plugin.yaml", ""));
         return t.cli({"plugins", "install", "./big"});
       }},
      {"A value for a plugin's command", "at most 100", give_a_plugin_too_much},
      {"Output for a plugin's table", "too much for a table", tabulate_too_much, Tier::slow},
      {"A plugin's program", "over 1000 steps", let_a_program_say_too_much},
      {"Time for a plugin's program to write a line", "said nothing for 1m",
       let_a_program_say_nothing, Tier::slow},
  };
}

}  // namespace sshgate::soak
