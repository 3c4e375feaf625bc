#include "vault/vault.hpp"

#include <sys/stat.h>

#include <thread>

#include <gmock/gmock.h>

#include "base/os/file.hpp"
#include "support/permit.hpp"
#include "support/results.hpp"
#include "support/scratch.hpp"

namespace sshgate::vault {
namespace {

using test::error_of;
using test::must;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

struct VaultTest : testing::Test {
  void store(const std::string& host, const std::string& password) {
    must(vault.set(permit, {{{Kind::login_password, host}, password}}));
  }

  test::Scratch home;
  Permit permit = test::PermitForger::for_host("web");
  Vault vault{home.path()};
};

TEST_F(VaultTest, KeepsAnyBytesPrivatelyUnderKindAndName) {
  EXPECT_EQ(must(vault.get(Kind::login_password, "web")), std::nullopt);
  const std::string odd{"hunter2\n\0\xff\"", 11};
  store("web", "replaced");
  store("web", odd);
  const auto values = vault.values();
  EXPECT_THAT(*values, ElementsAre(odd));
  EXPECT_EQ(vault.values(), values);

  Vault other{home.path()};
  EXPECT_EQ(must(other.get(Kind::login_password, "web")), odd);
  EXPECT_EQ(must(other.get(Kind::named, "web")), std::nullopt);
  EXPECT_THAT(home.read("vault.json"), Not(HasSubstr("68756e74657232")));
  for (const char* name : {"vault.json", "vault.key"}) {
    struct stat status{};
    ASSERT_EQ(::stat(home.path(name).c_str(), &status), 0);
    EXPECT_EQ(status.st_mode & 0777, 0600U);
  }

  must(other.remove(permit, Kind::login_password, "web"));
  EXPECT_THAT(*vault.values(), IsEmpty());
  EXPECT_FALSE(vault.set(permit, {{{Kind::named, "empty"}, ""}}));
}

TEST_F(VaultTest, ASealedVaultOpensOnlyWithThePassphrase) {
  store("web", "hunter2");
  must(vault.seal(permit, "open sesame"));
  EXPECT_FALSE(home.exists("vault.key"));
  store("db", "hunter3");
  EXPECT_TRUE(vault.is_unlocked_by_passphrase());

  vault.lock();
  EXPECT_THAT(*vault.values(), IsEmpty());
  EXPECT_EQ(must(vault.labels()).size(), 2U);
  EXPECT_EQ(must(vault.get(Kind::sudo_password, "web")), std::nullopt);
  EXPECT_THAT(error_of(vault.get(Kind::login_password, "web")).next_step, HasSubstr("unlock"));
  EXPECT_FALSE(vault.unseal(permit));
  EXPECT_EQ(error_of(vault.unlock("wrong")).code, ErrorCode::denied);

  must(vault.unlock("open sesame"));
  must(vault.unseal(permit));
  EXPECT_EQ(must(Vault{home.path()}.get(Kind::login_password, "db")), "hunter3");
}

TEST_F(VaultTest, DamageToAnyByteIsReportedAndNeverOverwritten) {
  store("web", "hunter2");
  const std::string good = home.read("vault.json");
  for (std::size_t index = 0; index + 1 < good.size(); index += 7) {
    std::string bad = good;
    bad[index] = bad[index] == '3' ? '4' : '3';
    home.write("vault.json", bad);
    Vault reader{home.path()};
    EXPECT_FALSE(reader.get(Kind::login_password, "web")) << bad;
    EXPECT_FALSE(reader.set(permit, {{{Kind::named, "x"}, "y"}}));
    EXPECT_EQ(home.read("vault.json"), bad);
  }
  EXPECT_THAT(*vault.values(), ElementsAre("hunter2")) << "what was known stays masked";

  home.write("vault.json", good);
  os::remove_path(home.path("vault.key"));
  EXPECT_THAT(error_of(vault.set(permit, {{{Kind::named, "x"}, "y"}})).cause,
              HasSubstr("vault.key is missing"));
  EXPECT_FALSE(home.exists("vault.key"));
}

TEST_F(VaultTest, TwoWritersLoseNothing) {
  std::jthread second{[&] {
    Vault other{home.path()};
    for (const char name : std::string{"abcde"}) {
      EXPECT_TRUE(other.set(permit, {{{Kind::named, {name}}, "value"}}));
    }
  }};
  for (const char name : std::string{"vwxyz"}) store({name}, "value");
  second.join();
  EXPECT_EQ(must(vault.labels()).size(), 10U);
}

}  // namespace
}  // namespace sshgate::vault
