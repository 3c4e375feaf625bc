#include <sys/stat.h>
#include <unistd.h>

#include <gmock/gmock.h>

#include "base/text.hpp"
#include "ssh/login/agent_search.hpp"
#include "support/ssh_agent.hpp"
#include "visitor.hpp"

namespace sshgate::test {
namespace {

using testing::HasSubstr;

void authorize_only(const Sshd& server, const std::string& key) {
  server.files().write("authorized_keys", public_key_at(key).line() + '\n');
}

TEST(KeyLogin, TakesEveryKindOfKeyFile) {
  const Sshd server;
  Visitor visitor{server};
  auto& login = visitor.hop.credentials;
  struct Case {
    std::string type;
    std::string format;
    std::string passphrase;
  };
  const Case cases[] = {{"ed25519", "RFC4716", ""},
                        {"ed25519", "RFC4716", "open sesame"},
                        {"ecdsa", "RFC4716", ""},
                        {"rsa", "RFC4716", ""},
                        {"ecdsa", "PEM", ""},
                        {"ecdsa", "PEM", "open sesame"},
                        {"ecdsa", "PKCS8", "open sesame"}};
  for (const auto& [type, format, passphrase] : cases) {
    const auto name = fmt::format("{}-{}-{}", type, format, passphrase.size());
    SCOPED_TRACE(name);
    const auto key = visitor.new_key(name, type);
    output_of({"ssh-keygen", "-p", "-a", "1", "-m", format, "-N", passphrase, "-f", key});
    authorize_only(server, key);
    // As it is after an editor on Windows, with no .pub beside it.
    std::string pasted = "\xEF\xBB\xBF\r\n";
    const auto text = visitor.files.read(name);
    for (const auto line : split(text, '\n')) pasted += fmt::format("  {} \r\n", line);
    login = {.identity_files = {visitor.files.write("pasted", pasted)}};
    if (!passphrase.empty()) {
      EXPECT_THAT(visitor.outcome(), HasSubstr("locked"));
      login.key_passphrase = "wrong";
      EXPECT_THAT(visitor.outcome(), HasSubstr("does not unlock"));
      login.key_passphrase = passphrase;
    }
    EXPECT_EQ(visitor.outcome(), "publickey");
  }
}

TEST(KeyLogin, SaysWhatStoodInTheWay) {
  const Sshd server;
  Visitor visitor{server};
  const std::pair<std::string, std::string> cases[] = {
      {visitor.files.path("missing"), "does not exist"},
      {visitor.files.write("junk", "PuTTY-User-Key-File-3"), "no OpenSSH or PEM key"},
      {visitor.files.write("cut", server.files().read("client_key").substr(0, 250)), "key"},
      {visitor.new_key("stranger"), "accepted no key (1 offered)"},
      {server.identity_file() + ".pub", "needs an ssh-agent"},
  };
  for (const auto& [path, cause] : cases) {
    visitor.hop.credentials.identity_files = {path};
    const auto error = error_of(visitor.log_in());
    EXPECT_EQ(error.code, ErrorCode::login_refused);
    EXPECT_THAT(error.cause, testing::AllOf(HasSubstr("web-1: login: "), HasSubstr(cause)));
    EXPECT_THAT(error.cause + error.next_step, testing::Not(HasSubstr(path)));
    EXPECT_THAT(error.detail, HasSubstr(path));
  }
}

TEST(KeyLogin, ACrowdedAgentDoesNotUseUpTheTries) {
  const Sshd server{{.config = "MaxAuthTries 3"}};
  Visitor visitor{server};
  const SshAgent agent{visitor.files.path("agent")};
  for (int n = 0; n < 9; ++n) agent.add({visitor.new_key(fmt::format("key{}", n))});
  auto& login = visitor.hop.credentials;
  login.agent_socket = agent.socket();
  EXPECT_EQ(visitor.outcome(), "publickey") << "the configured key goes first";

  const auto last = visitor.files.path("key8");
  authorize_only(server, last);
  login.identity_files = {};
  EXPECT_THAT(visitor.outcome(), HasSubstr("no more tries"));
  output_of({"ssh-keygen", "-p", "-a", "1", "-N", "open sesame", "-f", last});
  for (const auto& path : {last, last + ".pub"}) {
    login.identity_files = {path};
    EXPECT_EQ(visitor.outcome(), "publickey") << "the agent's copy of " << path;
  }

  authorize_only(server, visitor.files.path("key0"));
  EXPECT_EQ(visitor.outcome(), "publickey") << "the agent's other keys follow";
  login.identities_only = true;
  EXPECT_THAT(visitor.outcome(), HasSubstr("(1 offered)"));
}

TEST(KeyLogin, GoesOnWhenTheAgentDeclines) {
  const Sshd server;
  Visitor visitor{server};
  const SshAgent agent{visitor.files.path("agent")};
  // It would have to ask its owner, and has no way to.
  agent.add({"-c", server.identity_file()});
  auto& login = visitor.hop.credentials;
  login = {.agent_socket = agent.socket()};
  EXPECT_THAT(visitor.outcome(), HasSubstr("did not sign"));

  const auto spare = visitor.new_key("spare");
  server.files().write("authorized_keys",
                       server.files().read("client_key.pub") + visitor.files.read("spare.pub"));
  login.default_identity_files = {visitor.files.path("absent"), spare};
  EXPECT_EQ(visitor.outcome(), "publickey");
}

TEST(KeyLogin, UsesUserCertificates) {
  const Scratch authority;
  generate_key(authority.path("ca"));
  const Sshd server{{.config = "TrustedUserCAKeys " + authority.path("ca.pub")}};
  Visitor visitor{server};
  auto& login = visitor.hop.credentials;
  for (const std::string type : {"ed25519", "rsa"}) {
    SCOPED_TRACE(type);
    const auto key = visitor.new_key(type, type);
    const SshAgent plain{key + ".plain"};
    plain.add({key});
    login = {.identity_files = {key}};
    certify(key, authority.path("ca"), {"-n", Sshd::user(), "-V", "20200101:20200615"});
    EXPECT_THAT(visitor.outcome(), HasSubstr("certificate expired at 2020-06"));
    certify(key, authority.path("ca"), {"-n", Sshd::user()});
    EXPECT_EQ(visitor.outcome(), "publickey");

    login = {.agent_socket = plain.socket(), .certificate_files = {key + "-cert.pub"}};
    EXPECT_EQ(visitor.outcome(), "publickey") << "a certificate for a key in the agent";
    const SshAgent certified{key + ".certified"};
    certified.add({key});
    login = {.agent_socket = certified.socket()};
    EXPECT_EQ(visitor.outcome(), "publickey") << "a certificate in the agent";
  }
}

TEST(AgentSearch, FindsOnlyTheCallersLiveAgentWithAKey) {
  const Scratch home;
  const auto uid = ::geteuid();
  const auto places = ssh::agent_places(home.path(), uid, false);
  EXPECT_THAT(places, testing::Each(testing::StartsWith(home.path())));
  home.write(".ssh/agent/s.0", "not a socket");
  {
    const SshAgent dead{home.path(".ssh/agent/s.1")};
  }
  const SshAgent empty{home.path(".ssh/agent/s.2")};
  EXPECT_EQ(ssh::find_agent(places, uid), "");

  const SshAgent full{home.path(".ssh/agent/s.3")};
  generate_key(home.path("key"));
  full.add({home.path("key")});
  EXPECT_EQ(ssh::find_agent(places, uid), full.socket());
  EXPECT_EQ(ssh::find_agent(places, uid + 1), "");
}

TEST(KeyPair, IsMadeOnceAndReadByOpenSsh) {
  const Scratch files;
  const auto path = files.path("keys/new");
  const auto made = must(ssh::ensure_key_pair(path, "comment"));
  EXPECT_TRUE(made.created);
  EXPECT_THAT(output_of({"ssh-keygen", "-y", "-f", path}), HasSubstr(made.public_key.line()));
  const auto again = must(ssh::ensure_key_pair(path, "comment"));
  EXPECT_FALSE(again.created);
  EXPECT_EQ(again.public_key, made.public_key);
  EXPECT_THAT(os::list_directory(files.path("keys")), testing::ElementsAre("new", "new.pub"));

  EXPECT_FALSE(ssh::ensure_key_pair(files.write("notes", "not a key"), "comment"));
  EXPECT_EQ(files.read("notes"), "not a key");
}

}  // namespace
}  // namespace sshgate::test
