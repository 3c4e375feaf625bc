#include "base/os/file.hpp"
#include "e2e/isolated/machine.hpp"

namespace sshgate::test {
namespace {

using TakenKeys = Machine;

TEST_F(TakenKeys, TheRecordOfVersion01StillPutsAKeyBack) {
  const auto key = ok("admin1", "cat .ssh/deploy");
  isolate();
  const auto sample = source_path("tests/e2e/formats/samples/0.1/isolated/taken-keys.json");
  put("root", "/run/sample", must(os::read_file(sample, SIZE_MAX)));
  ok("root", R"sh(set -e; rm ~admin1/.ssh/deploy; cd /var/lib/sshgate
      cp -p "$(grep -l 'PRIVATE KEY' keys/*)" "$(grep -o 'keys/taken-[0-9a-f]*' /run/sample)"
      sed "s|/home/admin1|$(echo ~admin1)|" /run/sample > taken-keys.json
      SUDO_USER=admin1 sshgate init --isolated --undo)sh");
  EXPECT_EQ(ok("admin1", "cat .ssh/deploy"), key);
}

}  // namespace
}  // namespace sshgate::test
