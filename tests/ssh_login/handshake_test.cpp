#include <thread>

#include <gmock/gmock.h>

#include "ssh/trust/host_keys.hpp"
#include "visitor.hpp"

namespace sshgate::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(HostKey, IsCheckedBeforeAnyCredential) {
  const Sshd server{{.config = "LogLevel DEBUG1"}};
  Visitor visitor{server};
  visitor.files.write("known_hosts", "");
  const auto unknown = error_of(visitor.log_in());
  EXPECT_EQ(unknown.code, ErrorCode::host_key_unknown);
  EXPECT_THAT(unknown.next_step,
              HasSubstr("sshgate host trust web-1 --fingerprint " + server.fingerprint()));

  visitor.hop.accept_new_host_key = true;
  const auto other = public_key_at(visitor.new_key("other"));
  const auto stale = fmt::format("[127.0.0.1]:{} {}\n", server.port(), other.line());
  visitor.files.write("known_hosts", stale);
  const auto changed = error_of(visitor.log_in());
  EXPECT_EQ(changed.code, ErrorCode::host_key_refused);
  EXPECT_THAT(changed.cause,
              AllOf(HasSubstr(server.fingerprint()), HasSubstr(other.fingerprint())));
  EXPECT_EQ(visitor.files.read("known_hosts"), stale);

  visitor.files.write("known_hosts", server.known_hosts_line() + "@revoked * " + server.host_key());
  EXPECT_THAT(visitor.outcome(), HasSubstr("revoked"));
  EXPECT_THAT(server.log(), Not(HasSubstr("userauth-request")));

  visitor.files.write("known_hosts", "other " + other.line());
  const auto session = must(visitor.log_in());
  EXPECT_EQ(visitor.files.read("known_hosts"),
            "other " + other.line() + '\n' + server.known_hosts_line());
  // One signed request: no "none", and no offer before it.
  EXPECT_EQ(occurrences(server.log(), "userauth-request"), 1U);
  EXPECT_THAT(server.log(), HasSubstr("cipher: aes128-gcm"));

  EXPECT_TRUE(ssh::still_trusted(visitor.hop, session.host_key_line));
  EXPECT_EQ(must(ssh::forget_host_keys(visitor.hop)).size(), 1U);
  EXPECT_FALSE(ssh::still_trusted(visitor.hop, session.host_key_line));
}

TEST(HostKey, TheRecordedTypeIsNegotiated) {
  const Sshd server{{.host_key_types = {"ed25519", "ecdsa", "rsa"}}};
  Visitor visitor{server};
  visitor.hop.host_key_alias = "Alias";
  for (const std::string type : {"ecdsa", "rsa"}) {
    visitor.files.write("known_hosts", "alias " + server.host_key(type));
    EXPECT_EQ(must(visitor.log_in()).host_key_line, server.host_key(type));
  }
}

TEST(HostKey, ACertificateVouchesForIt) {
  const Scratch authority;
  const auto signer = authority.path("ca");
  generate_key(signer);
  Sshd server{{.config = "HostCertificate " + authority.path("host-cert.pub"),
               .host_key_types = {"ed25519", "rsa"}}};
  Visitor visitor{server};
  const auto trust = "@cert-authority 127.* " + authority.read("ca.pub");
  visitor.files.write("known_hosts", trust + server.known_hosts_line());
  EXPECT_EQ(visitor.outcome(), "publickey") << "a server with no certificate yet";

  authority.write("host.pub", server.host_key("rsa"));
  const auto install = [&](const std::string& principal) {
    certify(authority.path("host"), signer, {"-h", "-n", principal});
    server.stop();
    server.start();
  };
  install("127.0.0.1");
  visitor.files.write("known_hosts", trust);
  const auto session = must(visitor.log_in());
  visitor.files.write("known_hosts", trust + "# edited\n");
  EXPECT_TRUE(ssh::still_trusted(visitor.hop, session.host_key_line));
  visitor.files.write("known_hosts", trust + "@revoked * " + authority.read("ca.pub"));
  EXPECT_FALSE(ssh::still_trusted(visitor.hop, session.host_key_line));

  install("db.test");
  visitor.files.write("known_hosts", trust);
  visitor.hop.accept_new_host_key = true;
  EXPECT_THAT(visitor.outcome(), HasSubstr("principal"));
  EXPECT_EQ(visitor.files.read("known_hosts"), trust);
}

TEST(Handshake, Sha1NeedsTheOptIn) {
  const Sshd server{
      {.config = "KexAlgorithms diffie-hellman-group14-sha1\nHostKeyAlgorithms ssh-rsa",
       .host_key_types = {"rsa"}}};
  Visitor visitor{server};
  const auto error = error_of(visitor.log_in());
  EXPECT_THAT(error.cause, HasSubstr("offers diffie-hellman-group14-sha1"));
  EXPECT_THAT(error.next_step, HasSubstr("legacy_algorithms"));
  visitor.hop.legacy_algorithms = true;
  EXPECT_EQ(visitor.outcome(), "publickey");
}

TEST(Handshake, ReachesDropbear) {
  const Sshd server{{.dropbear = true}};
  Visitor visitor{server};
  EXPECT_THAT(must(visitor.log_in()).server_banner, HasSubstr("dropbear"));
  visitor.files.write("known_hosts",
                      server.known_hosts_line() + "@cert-authority * " + server.host_key());
  EXPECT_EQ(visitor.outcome(), "publickey");
}

TEST(Dial, AFailureNamesTheStageAndHidesTheAddress) {
  const Sshd server;
  const auto closed = reserve_port();
  const auto silent = listen_on_loopback();
  const std::pair<std::function<void(ssh::Hop&)>, std::string> cases[] = {
      // No resolver is asked about a name with an empty label.
      {[](auto& hop) { hop.address = "127.0..x"; }, "web-1: name lookup: "},
      {[&](auto& hop) { hop.port = closed.port; }, "web-1: TCP: Connection refused"},
      {[&](auto& hop) { hop.socks_proxy = fmt::format("127.0.0.1:{}", closed.port); },
       "web-1: proxy: Connection refused"},
      {[&](auto& hop) { hop.socks_proxy = fmt::format("127.0.0.1:{}", server.port()); },
       "web-1: proxy: it does not speak SOCKS5"},
      {[](auto& hop) { hop.proxy_command = "echo no way to 127.0.0.1 >&2"; },
       "web-1: proxy: the ProxyCommand ended"},
      {[&](auto& hop) {
         hop.port = silent.port;
         hop.connect_timeout = Duration{300};
       },
       "no answer within 300ms"},
  };
  for (const auto& [change, cause] : cases) {
    Visitor visitor{server};
    change(visitor.hop);
    const auto error = error_of(visitor.log_in());
    EXPECT_EQ(error.code, ErrorCode::unreachable);
    EXPECT_THAT(error.cause, HasSubstr(cause));
    EXPECT_THAT(error.cause + error.next_step, Not(HasSubstr("127.0")));
    EXPECT_THAT(error.detail, HasSubstr("127.0"));
  }

  Visitor visitor{server};
  visitor.hop.port = silent.port;
  Stop stop;
  auto link = must(ssh::dial(visitor.hop, stop));
  const std::jthread stopper{[&] { stop.request(); }};
  EXPECT_EQ(error_of(ssh::log_in(visitor.hop, std::move(link), stop)).code, ErrorCode::cancelled);
}

}  // namespace
}  // namespace sshgate::test
