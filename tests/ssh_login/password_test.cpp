#include <thread>

#include <gmock/gmock.h>

#include "ssh/login/prompt.hpp"
#include "support/accounts.hpp"
#include "visitor.hpp"

namespace sshgate::test {
namespace {

using testing::HasSubstr;

constexpr const char* kRightPassword = "it's a \"$ecret\"";
constexpr const char* kWithPrompts = "KbdInteractiveAuthentication yes\n";

struct PasswordVisitor : Visitor {
  explicit PasswordVisitor(const Accounts& accounts) : Visitor(accounts.sshd()) {
    hop.user = "deploy";
    hop.credentials = {.password = kRightPassword, .refusal_file = files.path("logins/web-1")};
  }
};

TEST(Prompt, OnlyAPasswordPromptGetsThePassword) {
  using enum ssh::PromptKind;
  const std::pair<std::string_view, ssh::PromptKind> cases[] = {
      {"Password: ", password},
      {"Password for newton@codebox:", password},
      {"Password for otp:", password},
      {"coder's password:", password},
      {"LDAP Password: ", password},
      {"Mot de passe : ", password},
      {"Verification code: ", other},
      {"One-time password (OATH) for `deploy': ", other},
      {"Password & verification code: ", other},
      {"Passcode or option (1-3): ", other},
      {"", other},
      {"New password: ", password_change},
      {"(current) UNIX password: ", password_change},
  };
  for (const auto& [prompt, kind] : cases)
    EXPECT_EQ(ssh::kind_of_prompt(prompt, false), kind) << prompt;
  EXPECT_EQ(ssh::kind_of_prompt("Password: ", true), other);
}

TEST(PasswordLogin, FollowsWhatTheServerAsksFor) {
  SKIP_WITHOUT_ACCOUNTS();
  const std::pair<std::string, std::string> cases[] = {
      {"", "password"},
      {"PasswordAuthentication no", "keyboard-interactive"},
      {"AuthenticationMethods publickey,password", "publickey,password"},
      {"AuthenticationMethods password,publickey", "password,publickey"},
      {"AuthenticationMethods publickey,keyboard-interactive", "publickey,keyboard-interactive"},
  };
  for (const auto& [config, methods] : cases) {
    const Accounts accounts{{.accounts = {{"deploy", kRightPassword}},
                             .config = config.empty() ? "" : kWithPrompts + config}};
    PasswordVisitor visitor{accounts};
    visitor.hop.credentials.default_identity_files = {accounts.sshd().identity_file()};
    EXPECT_EQ(visitor.outcome(), methods);
  }
}

TEST(PasswordLogin, ARejectedPasswordIsSentOnce) {
  SKIP_WITHOUT_ACCOUNTS();
  for (const std::string config : {"", kWithPrompts, "MaxAuthTries 1"}) {
    SCOPED_TRACE(config);
    const Accounts accounts{
        {.accounts = {{"deploy", kRightPassword}}, .config = config + "\nLogLevel VERBOSE"}};
    PasswordVisitor visitor{accounts};
    visitor.hop.credentials.password = "not the password";
    {
      std::vector<std::jthread> callers;
      while (callers.size() < 4) {
        callers.emplace_back([&] { EXPECT_THAT(visitor.outcome(), HasSubstr("was rejected")); });
      }
    }
    EXPECT_THAT(visitor.outcome(), HasSubstr("not sent again"));
    const auto log = accounts.sshd().log();
    EXPECT_EQ(occurrences(log, "Failed password") + occurrences(log, "Failed keyboard"), 1U) << log;

    visitor.hop.credentials.password = kRightPassword;
    EXPECT_TRUE(visitor.log_in());
  }
}

TEST(PasswordLogin, SaysWhenThePasswordIsMissingOrExpired) {
  SKIP_WITHOUT_ACCOUNTS();
  const Accounts accounts{{.accounts = {{"deploy", kRightPassword}}, .config = kWithPrompts}};
  PasswordVisitor visitor{accounts};
  accounts.as_root("s=$(sed s/:19000:/:0:/ /etc/shadow) && printf '%s\\n' \"$s\" > /etc/shadow");
  EXPECT_THAT(visitor.outcome(), HasSubstr("has expired"));
  visitor.hop.credentials.password.reset();
  EXPECT_THAT(visitor.outcome(), HasSubstr("none is stored"));
}

}  // namespace
}  // namespace sshgate::test
