// What the daemon makes of the editor's drafts.

#include <thread>

#include "e2e/editor/running_editor.hpp"
#include "support/accounts.hpp"

namespace sshgate::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Drafts : public testing::Test {
 protected:
  void open() {
    if (!editor) {
      set_passphrase(gateway);
      editor = std::make_unique<RunningEditor>(gateway);
      editor->unlock();
    }
    draft = editor->call("draft open");
    revision = text_at(draft, "revision");
  }

  json::object call(const std::string& operation, json::object arguments = {}) {
    for (const auto* file : {"inventory", "policy"}) arguments[file] = draft[file];
    return editor->call(operation, std::move(arguments));
  }

  // The daemon's objection, if it has one.
  std::string change(const std::string& verb, const json::object& arguments) {
    const json::array changes(1, json::object{{"verb", verb}, {"arguments", arguments}});
    auto answer = call("draft change", {{"changes", to_json(changes)}});
    if (text_at(answer, "status") != "ok") return to_json(answer);
    draft = std::move(answer);
    return "";
  }

  std::string save(const std::string& secrets = "[]") {
    return text_at(call("draft save", {{"revision", revision}, {"secrets", secrets}}), "reason");
  }

  std::string reveal(const std::string& host, const std::string& kind = "login") {
    return text_at(editor->call("secret reveal", {{"host", host}, {"kind", kind}}), "value");
  }

  void as_operator(Gateway::Words words) const {
    words.insert(words.end(),
                 {"--passphrase-file", gateway.workspace().write("proof", kPassphrase)});
    const auto finished = gateway.call(words);
    EXPECT_EQ(finished.exit_code, 0) << finished;
  }

  [[nodiscard]] std::string file(const std::string& name) const {
    return gateway.home().read(name);
  }

  Gateway gateway{"mode: ask\n"};
  std::unique_ptr<RunningEditor> editor;
  json::object draft;
  std::string revision;
};

TEST_F(Drafts, AreCheckedAsTheVerbsAreAndKeepTheFilesAsWritten) {
  const std::string inventory =
      "\xEF\xBB\xBF# Ours.\r\nversion: 1\r\nhosts:\r\n  gate: { addr: 192.0.2.1 }\r\n  web:\r\n"
      "    addr: 192.0.2.2  # Moves in May.\r\n    port: 2222\r\n    jump: gate\r\n    tags: "
      "[www]\r\n"
      "groups:\r\n  site: { tags: [www] }\r\n";
  gateway.home().write("inventory.yaml", inventory);
  open();
  const std::tuple<const char*, json::object, const char*> refused[] = {
      {"host update", {{"host", "web"}, {"port", "70000"}}, "from 1 to 65535"},
      {"host update", {{"host", "gate"}, {"jump", "web"}}, "jump"},
      {"host add", {{"host", "<b>x</b>"}, {"addr", "192.0.2.3"}}, "a host's name"},
      {"host rm", {{"host", "gate"}}, "reached through"},
      {"clone", {{"host", "web"}, {"name", "gate"}}, "already"},
      {"groups", {{"host", "web"}, {"groups", ""}}, "by its tags"},
      {"default mode", {{"mode", "lax"}}, "mode"},
      {"policy rule add", {{"name", "r"}, {"cmd_regex", "(?=x)"}, {"action", "deny"}}, "lookahead"},
      {"source", {{"file", "policy"}, {"text", "rulez: []"}}, "rulez"},
      {"source", {{"host", "web"}, {"text", "user: x"}}, "has no addr"},
      {"daemon stop", {}, "changes no rule"},
      {"nonsense", {}, "no change"},
  };
  for (const auto& [verb, arguments, objection] : refused) {
    EXPECT_THAT(change(verb, arguments), HasSubstr(objection)) << verb;
  }

  const std::string entry = text_at(call("draft source", {{"host", "web"}}), "inventory");
  EXPECT_EQ(entry, "addr: 192.0.2.2\nport: 2222\njump: gate\ntags: [www]\n");
  EXPECT_EQ(change("source", {{"host", "web"}, {"text", entry + "user: app\n"}}), "");
  EXPECT_EQ(
      change("policy host rule add", {{"host", "web"}, {"cmd_regex", "^ls"}, {"action", "deny"}}),
      "");
  EXPECT_EQ(text_at(call("draft judge", {{"host", "web"}, {"command", "ls"}}), "verdict"), "deny");
  EXPECT_EQ(text_at(gateway.json({"policy", "test", "--host", "web", "ls"}), "verdict"), "allow");
  EXPECT_EQ(file("inventory.yaml"), inventory);
  as_operator({"plugins", "enable", "coolify"});
  EXPECT_EQ(text_at(call("draft judge", {{"command", "rm -r /data/coolify/source"}}), "verdict"),
            "deny")
      << "by the plugin's guard";

  EXPECT_EQ(save(), "");
  EXPECT_EQ(file("inventory.yaml"),
            std::string{inventory}.insert(inventory.find("groups:"), "    user: app\r\n"));
  EXPECT_EQ(text_at(gateway.json({"policy", "test", "--host", "web", "ls"}), "verdict"), "deny");
  EXPECT_THAT(file("audit.log"), HasSubstr("changes web; edits policy.yaml"));
  EXPECT_THAT(file("audit.log"), HasSubstr("+    user: app"));
}

TEST_F(Drafts, ARenamedHostCannotLeaveItsRulesBehindAndVoidedRequestsAreCounted) {
  const auto inventory = [](const std::string& name) {
    return "version: 1\nhosts: {" + name + ": {addr: 127.0.0.1, port: 1}}\n";
  };
  const auto policy = [](const std::string& name) {
    return "version: 1\nmode: ask\nhost_overrides: {'host:" + name +
           "': {rules: [{match: {cmd_regex: ^ls}, action: deny}]}}\n";
  };
  gateway.home().write("inventory.yaml", inventory("web"));
  gateway.home().write("policy.yaml", policy("web"));
  open();
  EXPECT_EQ(change("source", {{"text", inventory("www")}}), "");
  EXPECT_THAT(to_json(call("draft review")), HasSubstr("rename or remove `host:web`"));
  EXPECT_THAT(save(), HasSubstr("policy.yaml has its rules"));
  EXPECT_EQ(file("inventory.yaml"), inventory("web"));

  EXPECT_EQ(change("source", {{"file", "policy"}, {"text", policy("www")}}), "");
  EXPECT_THAT(to_json(call("draft review")), Not(HasSubstr("voids")));
  ASSERT_EQ(text_at(gateway.json({"run", "web", "touch x"}), "status"), "pending");
  EXPECT_THAT(to_json(call("draft review")), HasSubstr("voids the requests that wait (1)"));
  EXPECT_EQ(save(), "");
  EXPECT_EQ(text_at(gateway.json({"policy", "test", "--host", "www", "ls"}), "verdict"), "deny");
}

TEST_F(Drafts, AConflictOverwritesNothing) {
  gateway.add_host_entry("web", "addr: 192.0.2.2");
  for (const auto* name : {"inventory.yaml", "policy.yaml"}) {
    open();
    EXPECT_EQ(change("host update", {{"host", "web"}, {"user", "mine"}}), "");
    EXPECT_EQ(change("default mode", {{"mode", "trusted"}}), "");
    gateway.home().write(name, file(name) + "# Theirs.\n");
    const std::string before = file("inventory.yaml") + file("policy.yaml");
    EXPECT_THAT(save(R"([{"host": "web", "kind": "login", "value": "hunter22"}])"),
                HasSubstr("changed elsewhere"));
    EXPECT_EQ(file("inventory.yaml") + file("policy.yaml"), before);
    EXPECT_FALSE(gateway.home().exists("vault.json"));
  }
}

TEST_F(Drafts, PasswordsAppearOnlyWhenRevealedAndGoOnlyToTheVault) {
  gateway.add_host_entry("db", "addr: 192.0.2.1, password: in-the-file, su_password: 'env:SU'");
  gateway.set_policy("mode: trusted\nhost_overrides:\n  host:db: { mode: locked }\n");
  open();
  EXPECT_THAT(to_json(draft), Not(HasSubstr("in-the-file")));
  EXPECT_EQ(change("clone", {{"host", "db"}, {"name", "twin"}}), "");
  const auto twin = array_at(draft, "hosts").at(1).as_object();
  EXPECT_TRUE(object_at(twin, "passwords").empty());
  EXPECT_EQ(text_at(twin, "mode"), "locked");
  EXPECT_THAT(to_json(call("draft review")), Not(HasSubstr("in-the-file")));
  EXPECT_THAT(save(R"([{"host": "db", "kind": "su", "value": "two\nlines"}])"), HasSubstr("line"));
  EXPECT_EQ(save(R"([{"host": "db", "kind": "su", "value": "env:typed-in"}])"), "");

  EXPECT_EQ(reveal("db"), "in-the-file");
  EXPECT_EQ(reveal("db", "su"), "env:typed-in");
  EXPECT_EQ(reveal("twin"), "");
  EXPECT_THAT(file("audit.log"), HasSubstr("shows the su password of db"));
  EXPECT_THAT(file("inventory.yaml") + file("audit.log") + file("vault.json"),
              Not(testing::ContainsRegex("in-the-file|typed-in|env:SU.*\n.*twin")));
  EXPECT_EQ(gateway.call({"secret", "reveal", "--host", "db", "--kind", "su"}).exit_code, 2);

  open();
  EXPECT_EQ(save(R"([{"host": "db", "kind": "su", "value": null}])"), "");
  EXPECT_EQ(reveal("db", "su"), "");
  open();
  EXPECT_EQ(change("policy host rm", {{"host", "db"}}), "");
  EXPECT_EQ(change("host rm", {{"host", "db"}}), "");
  EXPECT_EQ(save(), "");
  gateway.add_host_entry("db", "addr: 192.0.2.9");
  EXPECT_EQ(reveal("db"), "");
}

TEST_F(Drafts, ALockedVaultStopsTheWholeSave) {
  gateway.add_host_entry("db", "addr: 192.0.2.1");
  open();
  as_operator({"secret", "seal"});
  as_operator({"secret", "lock"});
  open();
  EXPECT_TRUE(flag_at(draft, "vault_locked"));
  EXPECT_EQ(change("host update", {{"host", "db"}, {"user", "mine"}}), "");
  const std::string typed = R"([{"host": "db", "kind": "login", "value": "hunter22"}])";
  EXPECT_THAT(save(typed), HasSubstr("locked"));
  EXPECT_THAT(file("inventory.yaml"), Not(HasSubstr("mine")));
  EXPECT_EQ(text_at(editor->call("secret unlock"), "status"), "ok");
  EXPECT_EQ(save(typed), "");
  EXPECT_EQ(reveal("db"), "hunter22");
}

TEST_F(Drafts, BrokenFilesAreMendedOneAtATime) {
  gateway.add_host_entry("db", "addr: 192.0.2.1");
  open();
  EXPECT_EQ(save(R"([{"host": "db", "kind": "login", "value": "kept-one"}])"), "");
  const std::string inventory = file("inventory.yaml");
  gateway.home().write("inventory.yaml", inventory + "  x: { password: half-typed\n");
  gateway.set_policy("rulez: []\n");
  open();
  EXPECT_THAT(text_at(draft, "problem"), HasSubstr("inventory.yaml"));
  EXPECT_EQ(change("source", {{"file", "inventory"}, {"text", inventory}}), "");
  EXPECT_THAT(save(), HasSubstr("rulez"));
  EXPECT_EQ(change("source", {{"file", "policy"}, {"text", "mode: ask\n"}}), "");
  EXPECT_EQ(save(), "");
  EXPECT_EQ(reveal("db"), "kept-one");
  EXPECT_THAT(file("audit.log"), HasSubstr("inventory_shown"));
  EXPECT_THAT(file("audit.log"), Not(HasSubstr("half-typed")));
}

TEST_F(Drafts, AreTestedOneAtATime) {
  const Listener silent = listen_on_loopback();
  gateway.add_host_entry("mute", fmt::format("addr: 127.0.0.1, port: {}", silent.port));
  open();
  const json::object arguments{{"inventory", draft["inventory"]}, {"policy", ""}, {"host", "mute"}};
  const RunningEditor& page = *editor;
  const std::jthread first{[&] { std::ignore = page.call("draft test", arguments); }};
  ASSERT_TRUE(os::wait_readable({silent.socket.get()}, Clock::now() + kPatience));
  EXPECT_EQ(text_at(page.call("draft test", arguments), "reason"), "another test is running");
  EXPECT_EQ(page.request("POST /api/cancel", "{}").status, 200);
}

TEST_F(Drafts, AreTestedWithUnsavedPasswordsThroughAnUnsavedJumpHost) {
  SKIP_WITHOUT_ACCOUNTS();
  const Accounts server{
      {.accounts = {{.name = "ann", .password = "anns-own", .has_key = false},
                    {.name = "second", .password = "second-own", .has_key = false}}}};
  gateway.trust(server.sshd().known_hosts_line());
  open();
  const std::string before = file("inventory.yaml");
  json::object host{
      {"host", "gate"}, {"addr", "127.0.0.1"}, {"port", server.sshd().port()}, {"user", "ann"}};
  EXPECT_EQ(change("host add", host), "");
  host["host"] = "web";
  host["user"] = "second";
  host["jump"] = "gate";
  EXPECT_EQ(change("host add", host), "");
  const auto test_with = [&](const char* password) {
    const json::array typed{
        json::object{{"host", "gate"}, {"kind", "login"}, {"value", "anns-own"}},
        json::object{{"host", "web"}, {"kind", "login"}, {"value", password}}};
    return call("draft test", {{"host", "web"}, {"secrets", to_json(typed)}});
  };
  EXPECT_EQ(text_at(test_with("a-slip"), "status"), "unreachable");
  EXPECT_THAT(text_at(test_with("second-own"), "destination"), HasSubstr("> second@127.0.0.1"));
  EXPECT_EQ(file("inventory.yaml"), before);
  EXPECT_FALSE(gateway.home().exists("vault.json"));
  EXPECT_THAT(file("audit.log"), Not(testing::ContainsRegex("s-own|a-slip")));
  EXPECT_THAT(to_json(array_at(gateway.json({"daemon", "status"}), "connections")),
              Not(HasSubstr("web")));
}

}  // namespace
}  // namespace sshgate::test
