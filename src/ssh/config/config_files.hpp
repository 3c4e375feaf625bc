// The user's and the machine's ssh_config, with all that they include.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/os/file.hpp"
#include "base/result.hpp"
#include "ssh/config/directives.hpp"

namespace sshgate::ssh {

class ConfigFiles {
 public:
  // Reads HOME/.ssh/config, then `machine_folder`/ssh_config. Either may be missing.
  [[nodiscard]] static Result<ConfigFiles> read(const std::string& home,
                                                const std::string& machine_folder = "/etc/ssh");

  // False once reading again could give something else. Costs a stat for each file.
  [[nodiscard]] bool is_current() const;

  [[nodiscard]] const std::vector<std::vector<Directive>>& files() const { return files_; }
  [[nodiscard]] bool has_match_final() const { return has_match_final_; }

  // The names on the user's Host lines that are no patterns, in order, each once.
  [[nodiscard]] std::vector<std::string> aliases() const;

 private:
  Result<std::vector<Directive>> read_file(const std::string& path, const std::string& folder,
                                           int depth);
  std::vector<std::string> watch_pattern(const std::string& pattern);

  std::string home_;
  std::vector<std::vector<Directive>> files_;
  std::vector<std::pair<std::string, os::FileStamp>> watched_;
  std::size_t bytes_read_ = 0;
  bool has_match_final_ = false;
};

}  // namespace sshgate::ssh
