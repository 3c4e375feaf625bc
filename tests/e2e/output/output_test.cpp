#include <csignal>

#include <gmock/gmock.h>

#include "base/os/file.hpp"
#include "crypto/sha256.hpp"
#include "support/gateway.hpp"

namespace sshgate::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

class OutputVerb : public testing::Test {
 protected:
  OutputVerb() { gateway.add_host("web-1", sshd); }

  std::string id_of(const std::string& command, const std::string& host = "web-1") const {
    return text_at(gateway.json({"run", host, "--", command}), "id");
  }

  Sshd sshd;
  Gateway gateway;
};

TEST_F(OutputVerb, FindsWhatTheAnswerLeftOutEvenAfterARestart) {
  const auto ran = gateway.json(
      {"run", "web-1", "--", "seq 30000; echo FATAL token=abc123; seq 30000; echo oops >&2"});
  const auto id = text_at(ran, "id");
  EXPECT_TRUE(flag_at(ran, "truncated"));
  EXPECT_THAT(text_at(ran, "stdout"), Not(HasSubstr("FATAL")));
  EXPECT_THAT(to_json(ran), HasSubstr("sshgate output " + id));
  EXPECT_EQ(text_at(gateway.audit_records().back(), "stdout_sha256"),
            crypto::sha256_hex(text_at(ran, "stdout")));
  gateway.stop_daemon(SIGTERM);

  const auto found = gateway.call({"output", id, "--grep", "FATAL|oops"});
  EXPECT_EQ(found.out, "30001:FATAL token=«REDACTED»\n");
  EXPECT_EQ(found.err, "1:oops\n");
  EXPECT_EQ(gateway.call({"output", id, "--lines", "29999:30000"}).out, "29999\n30000\n");
  EXPECT_EQ(gateway.call({"output", id, "--tail", "1"}).out, "30000\n");
  EXPECT_EQ(integer_at(ran, "redactions"), 1);
  const auto whole = gateway.call({"output", id});
  EXPECT_EQ(std::ranges::count(whole.out, '\n'), 60'001);
  EXPECT_EQ(whole.exit_code, 3) << "it is no faithful copy";

  const auto page = gateway.json({"output", id, "--lines", "1:", "--stream", "stdout"});
  const auto next = integer_at(page, "lines").value() + 1;
  EXPECT_THAT(to_json(page), HasSubstr("`lines` set to " + std::to_string(next) + ':'));
  EXPECT_THAT(text_at(gateway.json({"output", id, "--tail", "20000"}), "stdout"),
              EndsWith("\n30000\n"));

  for (const char* wrong : {"--grep=(", "--lines=9:2", "--tail=-1", "--host=db-1"}) {
    EXPECT_EQ(gateway.call({"output", id, wrong}).exit_code, 2) << wrong;
  }
  os::remove_path(gateway.home().path("output"));
  EXPECT_THAT(gateway.call({"output", id}).err, HasSubstr("is gone"));
  EXPECT_EQ(gateway.call({"output", id_of("true")}).exit_code, 0);
  EXPECT_EQ(gateway.call({"output", "../x"}).exit_code, 2);
}

TEST_F(OutputVerb, ReachesEveryByteOfOneHugeLine) {
  const auto id = id_of("printf '%0200000d' 0; printf needle; printf '%0200000d' 0");
  const auto found = text_at(gateway.json({"output", id, "--grep", "needle"}), "stdout");
  EXPECT_THAT(found, HasSubstr("0needle0"));
  EXPECT_LT(found.size(), 4000);
  EXPECT_THAT(text_at(gateway.json({"output", id, "--offset", "200000"}), "stdout"),
              testing::StartsWith("needle"));
}

TEST_F(OutputVerb, ReadsARunningJobAndEachHostOfAFleet) {
  const auto job = text_at(
      gateway.json({"run", "web-1", "--wait", "100ms", "--", "echo begun; sleep 600"}), "id");
  EXPECT_TRUE(eventually([&] { return gateway.call({"output", job}).out == "begun\n"; }));
  gateway.call({"cancel", job});

  gateway.add_host("web-2", sshd);
  const auto fleet = id_of("echo a; echo b", "web-1,web-2");
  EXPECT_EQ(gateway.call({"output", fleet, "--grep", "b"}).out, "web-1: 2:b\nweb-2: 2:b\n");
  EXPECT_EQ(gateway.call({"output", fleet, "--host", "web-2"}).out, "a\nb\n");
}

TEST_F(OutputVerb, ObeysTheOperatorsPatternsAndLimit) {
  gateway.set_policy("mode: trusted\noutput: {max_bytes: 100, redact: ['TK-[0-9]+']}\n");
  const auto plain =
      gateway.call({"run", "web-1", "--", "printf TK-1; sleep 0.3; echo 23; seq 999"});
  EXPECT_EQ(plain.exit_code, 3);
  EXPECT_EQ(plain.out.size(), 100);
  EXPECT_THAT(plain.out, testing::StartsWith("«REDACTED»\n1\n"));
  const auto record = gateway.audit_records().back();
  EXPECT_EQ(text_at(record, "stdout_sha256"), crypto::sha256_hex(plain.out));
  EXPECT_EQ(gateway.call({"output", text_at(record, "id")}).out, plain.out);
}

}  // namespace
}  // namespace sshgate::test
