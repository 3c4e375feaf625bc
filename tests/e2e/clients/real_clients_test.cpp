#include <gmock/gmock.h>

#include "e2e/clients/on_path.hpp"

namespace sshgate::test {
namespace {

class RealClients : public testing::Test {
 protected:
  void SetUp() override {
    if (!os::stamp_of(node).exists) node = find_program("node");
    if (node.empty() || !os::stamp_of(source_path("tests/clients/node_modules")).exists) {
      GTEST_SKIP() << "needs Node and `scripts/js install`";
    }
    gateway.environment["PI_OFFLINE"] = "1";
  }

  void expect_to_pass(const std::string& script) const {
    const auto path = os::parent_of(node) + ':' + source_path("tests/clients/node_modules/.bin:");
    const auto finished = run_beside(gateway, {node, source_path("tests/clients/" + script)}, path);
    EXPECT_EQ(finished.exit_code, 0) << finished.out << finished.err;
  }

  std::string node = source_path(".cache/node/bin/node");
  Sshd sshd;
  Gateway gateway;
};

TEST_F(RealClients, TheOfficialClientWorksInBothEras) {
  if (const auto version = output_of({node, "--version"}); version < "v20") {
    GTEST_SKIP() << "the client needs Node 20, and this is " << version;
  }
  gateway.add_host("web-1", sshd, "mode: ask");
  expect_to_pass("official_client.test.js");
  EXPECT_TRUE(sshd.home().exists("2025-11-25") && sshd.home().exists("2026-07-28"));
  EXPECT_FALSE(sshd.home().exists("unwanted-2025-11-25") ||
               sshd.home().exists("unwanted-2026-07-28"));
}

TEST_F(RealClients, PiLoadsThePackage) {
  if (const auto version = output_of({node, "--version"}); version < "v22.19") {
    GTEST_SKIP() << "pi needs Node 22.19, and this is " << version;
  }
  gateway.add_host("web-1", sshd);
  expect_to_pass("pi.test.js");
}

}  // namespace
}  // namespace sshgate::test
