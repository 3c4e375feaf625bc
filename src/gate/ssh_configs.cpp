#include "gate/ssh_configs.hpp"

namespace sshgate::gate {

Result<SshConfigs::Files> SshConfigs::current(const std::string& home) {
  const std::lock_guard lock{mutex_};
  auto& files = by_home_[home];
  if (!files || !files->is_current()) {
    files = std::make_shared<ssh::ConfigFiles>(TRY(ssh::ConfigFiles::read(home)));
  }
  return files;
}

SshConfigs::Files SshConfigs::last_sound(const std::string& home) {
  std::ignore = current(home);
  const std::lock_guard lock{mutex_};
  return by_home_[home];
}

}  // namespace sshgate::gate
