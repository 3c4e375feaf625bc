// Each home's ssh_config, read again only when one of its files has changed.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "gate/services.hpp"
#include "ssh/config/config_files.hpp"

namespace sshgate::gate {

// Safe to call from any thread.
class SshConfigs : public Resident {
 public:
  using Files = std::shared_ptr<const ssh::ConfigFiles>;

  explicit SshConfigs(Services& /*services*/) {}

  [[nodiscard]] Result<Files> current(const std::string& home);
  // While the files are broken, what they last said. Null if they never could be read.
  [[nodiscard]] Files last_sound(const std::string& home);

 private:
  std::mutex mutex_;
  std::map<std::string, Files> by_home_;
};

}  // namespace sshgate::gate
