#include "base/os/process.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

namespace sshgate::os {

std::optional<std::string> environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? std::nullopt : std::optional<std::string>{value};
}

std::string working_directory() {
  std::error_code removed;
  return std::filesystem::current_path(removed).string();
}

std::string executable_path() {
  std::error_code unavailable;
  return std::filesystem::read_symlink("/proc/self/exe", unavailable).string();
}

std::string random_bytes(std::size_t size) {
  constexpr std::size_t kMostPerCall = 256;
  std::string bytes(size, '\0');
  for (std::size_t filled = 0; filled < size; filled += kMostPerCall) {
    if (::getentropy(&bytes[filled], std::min(kMostPerCall, size - filled)) != 0) {
      throw std::system_error(errno, std::generic_category(), "getentropy");
    }
  }
  return bytes;
}

}  // namespace sshgate::os
