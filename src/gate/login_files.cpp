#include "gate/login_files.hpp"

#include <unistd.h>

#include <filesystem>
#include <set>

#include "accounts/accounts.hpp"
#include "base/os/glob.hpp"
#include "base/os/links.hpp"
#include "base/text.hpp"
#include "gate/ssh_configs.hpp"
#include "ssh/config/host_config.hpp"

namespace sshgate::gate {
namespace {

void collect_login_files(const std::vector<ssh::Directive>& file, std::set<std::string>& written) {
  for (const auto& directive : file) {
    for (const auto& included : directive.included) collect_login_files(included, written);
    if (directive.keyword != "identityfile" && directive.keyword != "userknownhostsfile") continue;
    for (const auto& word : directive.words) {
      if (word != "/dev/null" && to_lower(word) != "none") written.insert(word);
    }
  }
}

// Tokens that depend on the host become a star.
std::string as_pattern(std::string_view written, const std::string& home, const Call& call) {
  std::string pattern;
  for (std::size_t at = 0; at < written.size(); ++at) {
    if (written[at] != '%' || at + 1 == written.size()) {
      pattern += written[at];
    } else {
      const char token = written[++at];
      pattern += token == 'd' ? home : token == '%' ? "%" : "*";
    }
  }
  pattern = *ssh::expand_variables(std::move(pattern), [&](const std::string& name) {
    return name == "HOME" ? home : call.front.environment_variable(name).value_or("*");
  });
  return os::absolute_path(pattern, home, home);
}

}  // namespace

std::vector<std::string> login_files_in_ssh_config(const Call& call) {
  const auto& stated = call.caller.origin.user_home;
  const auto home = stated.empty() ? accounts::user_of(::geteuid()).home : stated;
  std::set<std::string> all_written;
  if (const auto config = call.services.resident<SshConfigs>().last_sound(home)) {
    for (const auto& file : config->files()) collect_login_files(file, all_written);
  }
  std::vector<std::string> paths;
  for (const auto& written : all_written) {
    const auto pattern = as_pattern(written, home, call);
    if (!contains(pattern, "*")) {
      paths.push_back(pattern);
      continue;
    }
    for (auto& path : os::paths_matching(pattern)) {
      if (std::error_code error; !std::filesystem::is_directory(path, error)) {
        paths.push_back(std::move(path));
      }
    }
  }
  return paths;
}

}  // namespace sshgate::gate
