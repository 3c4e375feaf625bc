#include "ssh/trust/known_hosts.hpp"

#include <random>

#include <gmock/gmock.h>

#include "base/text.hpp"
#include "ssh/keys/encoding.hpp"
#include "visitor.hpp"

namespace sshgate::test {
namespace {

using Verdict = ssh::KeyVerdict::Kind;

ssh::PublicKey made_up_key(char fill, std::string_view type = "ssh-ed25519") {
  return {ssh::string_field(type) + ssh::string_field(std::string(32, fill))};
}

ssh::KeyVerdict verdict_on(std::string_view text, const ssh::KnownName& name,
                           const ssh::PublicKey& key,
                           const std::optional<ssh::Certificate>& certificate = {}) {
  ssh::KnownKeys known;
  known.collect(text, name);
  return ssh::judge_host_key(known, name, key, certificate, unix_time_ms());
}

TEST(KnownHosts, JudgesAKey) {
  struct Case {
    std::string_view why;
    std::string_view text;  // {0} is the server's key, {1} another, {2} one of another type.
    Verdict expected;
    std::uint16_t port = 22;
  };
  const Case cases[] = {
      {"plain", "web.test {0}\n", Verdict::trusted},
      {"empty file", "", Verdict::unknown},
      {"another host", "db.test {0}\n", Verdict::unknown},
      {"a longer name", "web.test.org {0}\n", Verdict::unknown},
      {"one of a list", "db.test,web.test,10.0.0.1 {0} a comment", Verdict::trusted},
      {"tabs, indent and case", "  WEB.test\t{0}\t\n", Verdict::trusted},
      {"BOM and CRLF", "\xEF\xBB\xBFweb.test {0}\r\n", Verdict::trusted},
      {"junk first", "web.test ssh-ed25519 !!\nweb.test\n|1|\n@\n|1|x|y {1}\nweb.test {0}",
       Verdict::trusted},
      {"commented out", "#web.test {0}\n# web.test {0}", Verdict::unknown},
      {"an unknown marker", "@trusted web.test {0}", Verdict::unknown},
      {"wildcards", "w?b.* {0}", Verdict::trusted},
      {"negated", "*.test,!web.* {0}", Verdict::unknown},
      {"changed", "web.test {1}", Verdict::changed},
      {"only another type", "web.test {2}", Verdict::changed},
      {"old and new", "web.test {1}\nweb.test {0}", Verdict::trusted},
      {"revoked wins", "web.test {0}\n@revoked * {0}", Verdict::revoked},
      {"revoked under another name", "@revoked db.test {0}\nweb.test {0}", Verdict::revoked},
      {"an authority is no host key", "@cert-authority * {0}", Verdict::unknown},
      {"with its port", "[web.test]:2201 {0}", Verdict::trusted, 2201},
      {"another port", "[web.test]:2202 {0}", Verdict::unknown, 2201},
      {"a port says nothing of 22", "[web.test]:2201 {0}", Verdict::unknown},
      {"no port vouches", "web.test {0}", Verdict::trusted, 2201},
      {"no port does not contradict", "web.test {1}", Verdict::unknown, 2201},
      {"the port's own entry decides", "web.test {0}\n[web.test]:2201 {1}", Verdict::changed, 2201},
  };
  const auto key = made_up_key('a');
  for (const auto& [why, pattern, expected, port] : cases) {
    const auto text = fmt::format(fmt::runtime(pattern), key.line(), made_up_key('b').line(),
                                  made_up_key('c', "ssh-rsa").line());
    EXPECT_EQ(verdict_on(text, {"web.test", port}, key).kind, expected) << why;
  }
}

TEST(KnownHosts, HashesNamesAsOpenSshDoes) {
  const Scratch files;
  generate_key(files.path("key"));
  const auto key = public_key_at(files.path("key"));
  EXPECT_THAT(output_of({"ssh-keygen", "-lf", files.path("key")}),
              testing::HasSubstr(' ' + key.fingerprint() + ' '));

  const auto path = files.write("hosts", "[web.test]:2201 " + key.line() + '\n');
  output_of({"ssh-keygen", "-H", "-f", path});
  std::string text{trim(files.read("hosts"))};
  EXPECT_EQ(verdict_on(text, {"web.test", 2201}, key).kind, Verdict::trusted);

  text += ssh::known_hosts_addition(text, {"db.test"}, key);
  EXPECT_THAT(text, testing::Not(testing::HasSubstr(".test")));
  files.write("hosts", text);
  for (const auto* name : {"db.test", "[web.test]:2201"}) {
    EXPECT_THAT(output_of({"ssh-keygen", "-F", name, "-f", path}), testing::HasSubstr(key.line()));
  }
  const auto rest = ssh::without_host(text, {"db.test"}).text;
  EXPECT_EQ(verdict_on(rest, {"db.test"}, key).kind, Verdict::unknown);
  EXPECT_EQ(verdict_on(rest, {"web.test", 2201}, key).kind, Verdict::trusted);
}

TEST(KnownHosts, RemovalLeavesEverythingElse) {
  const auto key = made_up_key('a').line();
  const auto kept =
      fmt::format("# web\r\n\n* {0}\n@revoked web {0}\n[web]:2201 {0}\nweb junk\n", key);
  const auto removal =
      ssh::without_host(fmt::format("{1}db,WEB,x {0} note\r\nweb {0}", key, kept), {"web"});
  EXPECT_EQ(removal.text, fmt::format("{1}db,x {0} note\r\n", key, kept));
  EXPECT_EQ(removal.removed.size(), 2U);
}

TEST(KnownHosts, AnyFileTakesAnAdditionAndGivesItBack) {
  const auto key = made_up_key('a');
  const std::vector<std::string> pieces = {
      "web", " ",        "\t", "\n",   "\r\n",
      ",",   "|1|",      "|",  "@",    "#",
      "*",   "@revoked", "!x", "AAAA", made_up_key('b').line()};
  std::mt19937 random{20};
  for (int round = 0; round < 1000; ++round) {
    std::string text;
    for (auto left = random() % 14; left > 0; --left) text += pieces[random() % pieces.size()];
    ASSERT_NE(verdict_on(text, {"web"}, key).kind, Verdict::trusted) << text;
    text += ssh::known_hosts_addition(text, {"web"}, key);
    ASSERT_EQ(verdict_on(text, {"web"}, key).kind, Verdict::trusted) << text;
    ASSERT_NE(verdict_on(ssh::without_host(text, {"web"}).text, {"web"}, key).kind,
              Verdict::trusted)
        << text;
  }
}

TEST(HostCertificate, CountsOnlyIfEverythingHolds) {
  const Scratch files;
  const auto host = files.path("host");
  generate_key(host);
  for (const std::string type : {"ed25519", "ecdsa", "rsa"}) generate_key(files.path(type), type);
  struct Case {
    std::string authority;
    std::vector<std::string> options;
    std::string_view fault;
  };
  const Case cases[] = {
      {"ed25519", {"-h", "-n", "db.test,web.test"}, ""},
      {"ecdsa", {"-h", "-n", "*.test"}, ""},
      {"rsa", {"-h", "-n", "web.test", "-t", "rsa-sha2-256"}, ""},
      {"rsa", {"-h", "-n", "web.test", "-t", "rsa-sha2-512"}, ""},
      {"rsa", {"-h", "-n", "web.test", "-t", "ssh-rsa"}, "signature"},
      {"ed25519", {"-h", "-n", "db.test"}, "principal"},
      {"ed25519", {"-n", "web.test"}, "user's"},
      {"ed25519", {"-h", "-n", "web.test", "-O", "critical:x"}, "critical"},
      {"ed25519", {"-h", "-n", "web.test", "-V", "20200101:20200615"}, "expired at 2020-06"},
      {"ed25519", {"-h", "-n", "web.test", "-V", "+1d:+2d"}, "not valid until"},
  };
  const auto key = public_key_at(host);
  for (const auto& [authority, options, fault] : cases) {
    SCOPED_TRACE(authority + ' ' + join(options, " "));
    certify(host, files.path(authority), options);
    const auto signer = public_key_at(files.path(authority)).line();
    const auto text = "@cert-authority *.test " + signer + '\n';
    const auto whole = public_key_at(host + "-cert");
    const auto certificate = ssh::Certificate::parse(whole);
    const auto verdict = verdict_on(text, {"web.test", 2201}, key, certificate);
    EXPECT_EQ(verdict.kind, fault.empty() ? Verdict::trusted : Verdict::bad_certificate);
    EXPECT_THAT(verdict.fault, testing::HasSubstr(std::string{fault}));
    if (!fault.empty()) continue;

    const ssh::KnownName name{"web.test"};
    EXPECT_EQ(verdict_on(text, name, made_up_key('a'), certificate).kind, Verdict::bad_certificate);
    EXPECT_EQ(verdict_on("@cert-authority *.org " + signer, name, key, certificate).kind,
              Verdict::unknown);
    EXPECT_EQ(verdict_on(fmt::format("{}@revoked * {}", text, signer), name, key, certificate).kind,
              Verdict::revoked);
    for (std::size_t at = 0; at < whole.blob.size(); at += 3) {
      auto damaged = whole;
      damaged.blob[at] ^= 0x10;
      ASSERT_NE(verdict_on(text, name, key, ssh::Certificate::parse(damaged)).kind,
                Verdict::trusted)
          << "byte " << at;
    }
  }
}

}  // namespace
}  // namespace sshgate::test
