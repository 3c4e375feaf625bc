#include "tunnel/forward.hpp"

#include <gtest/gtest.h>

#include "support/results.hpp"

namespace sshgate::tunnel {
namespace {

TEST(Forward, ListensWhereItIsToldAndOnLoopbackOtherwise) {
  const struct {
    const char* listen;
    const char* bound;
    bool loopback;
  } cases[] = {
      {"5432", "127.0.0.1:5432", true},
      {" 0 ", "127.0.0.1:0", true},
      {"LocalHost:80", "127.0.0.1:80", true},
      {"127.0.0.2:80", "127.0.0.2:80", true},
      {"[0:0:0:0:0:0:0:1]:80", "[::1]:80", true},
      {"*:80", "0.0.0.0:80", false},
      {"[::]:80", "[::]:80", false},
      {"192.0.2.1:65535", "192.0.2.1:65535", false},
  };
  for (const auto& row : cases) {
    const auto forward = test::must(parse_forward("", row.listen, "db:1"));
    EXPECT_EQ(forward.listen.text(), row.bound);
    EXPECT_EQ(forward.listens_on_loopback(), row.loopback) << row.listen;
  }
}

TEST(Forward, RefusesWhatIsUnclear) {
  for (const char* listen : {"", ":80", "-1", "65536", "http", "::1:80", "127.example.com:80",
                             "127.1:80", "80:db:5432", "/tmp/socket"}) {
    EXPECT_FALSE(parse_forward("local", listen, "db:1")) << listen;
  }
  for (const char* to :
       {"", "db", "5432", "db:0", "db:65536", ":80", "a b:80", "-x:80", "a\n:80", "/run/x:1"}) {
    EXPECT_FALSE(parse_forward("local", "0", to)) << to;
  }
  EXPECT_FALSE(parse_forward("dynamic", "0", "db:1"));
  EXPECT_EQ(test::must(parse_forward("remote", "0", "[::1]:80")).to.host, "::1");
}

}  // namespace
}  // namespace sshgate::tunnel
