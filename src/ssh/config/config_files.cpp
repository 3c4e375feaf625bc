#include "ssh/config/config_files.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "base/os/glob.hpp"
#include "base/text.hpp"
#include "ssh/login/address.hpp"

namespace sshgate::ssh {
namespace {

constexpr int kMaxIncludeDepth = 16;
constexpr std::size_t kMaxConfigFiles = 10'000;
constexpr std::size_t kMaxConfigBytes = 16 << 20;

bool has_wildcard(std::string_view text) {
  return text.find_first_of("*?[") != std::string_view::npos;
}

Failure unusable_config(std::string_view fault, std::string detail) {
  return fail({.code = ErrorCode::invalid,
               .cause = "an ssh_config file " + std::string{fault},
               .next_step = "the operator mends it; `sshgate host test` names the file",
               .detail = std::move(detail)});
}

void collect_aliases(const std::vector<Directive>& file, std::set<std::string_view>& seen,
                     std::vector<std::string>& aliases) {
  for (const auto& directive : file) {
    for (const auto& included : directive.included) collect_aliases(included, seen, aliases);
    if (directive.keyword != "host") continue;
    for (const auto& word : directive.words) {
      if (is_plain_name(word) && seen.insert(word).second) aliases.push_back(word);
    }
  }
}

}  // namespace

Result<ConfigFiles> ConfigFiles::read(const std::string& home, const std::string& machine_folder) {
  ConfigFiles config;
  config.home_ = home;
  auto own = TRY(config.read_file(home + "/.ssh/config", home + "/.ssh", 0));
  auto machines = TRY(config.read_file(machine_folder + "/ssh_config", machine_folder, 0));
  config.files_.push_back(std::move(own));
  config.files_.push_back(std::move(machines));
  return config;
}

Result<std::vector<Directive>> ConfigFiles::read_file(const std::string& path,
                                                      const std::string& folder, int depth) {
  watched_.emplace_back(path, os::stamp_of(path));
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return std::vector<Directive>{};
  }
  // It can name commands to run.
  if ((status.st_mode & S_IWOTH) != 0) return unusable_config("can be written by anyone", path);
  const auto bytes = os::read_file(path, kMaxConfigBytes - bytes_read_);
  if (!bytes) return unusable_config("is unreadable, or they exceed 16 MiB", bytes.error().cause);
  bytes_read_ += bytes->size();

  auto directives = TRY(parse_directives(*bytes, path));
  for (auto& directive : directives) {
    for (const auto& word : directive.words) {
      if (directive.keyword == "match" && to_lower(word) == "final") has_match_final_ = true;
      if (directive.keyword != "include") continue;
      for (const auto& match : watch_pattern(os::absolute_path(word, folder, home_))) {
        if (depth == kMaxIncludeDepth || watched_.size() > kMaxConfigFiles) {
          return directive.error("Include goes round in a circle, or takes in too many files");
        }
        auto included = TRY(read_file(match, folder, depth + 1));
        directive.included.push_back(std::move(included));
      }
    }
  }
  return directives;
}

// A file that comes to match changes one of the folders on the way to it.
std::vector<std::string> ConfigFiles::watch_pattern(const std::string& pattern) {
  if (!has_wildcard(pattern)) return {pattern};
  auto folder = os::parent_of(pattern);
  for (; has_wildcard(folder); folder = os::parent_of(folder)) {
    for (const auto& match : os::paths_matching(folder)) {
      watched_.emplace_back(match, os::stamp_of(match));
    }
  }
  watched_.emplace_back(folder, os::stamp_of(folder));
  return os::paths_matching(pattern);
}

bool ConfigFiles::is_current() const {
  return std::ranges::all_of(watched_,
                             [](auto& file) { return os::stamp_of(file.first) == file.second; });
}

std::vector<std::string> ConfigFiles::aliases() const {
  std::set<std::string_view> seen;
  std::vector<std::string> aliases;
  collect_aliases(files_.front(), seen, aliases);
  return aliases;
}

}  // namespace sshgate::ssh
