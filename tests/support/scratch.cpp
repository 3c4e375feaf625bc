#include "support/scratch.hpp"

#include <sys/stat.h>

#include <cstdint>

#include "base/id.hpp"
#include "base/os/file.hpp"
#include "support/results.hpp"

namespace sshgate::test {

Scratch::Scratch() : path_("/tmp/sshgate-test-" + random_token(10)) {
  must(os::make_private_directories(path_));
}

Scratch::~Scratch() { os::remove_path(path_); }

std::string Scratch::path(std::string_view name) const { return path_ + '/' + std::string{name}; }

std::string Scratch::write(std::string_view name, std::string_view bytes, unsigned mode) const {
  std::string file = path(name);
  must(os::make_private_directories(os::parent_of(file)));
  must(os::write_atomically(file, bytes, os::Durability::cached));
  ::chmod(file.c_str(), mode);
  return file;
}

std::string Scratch::read(std::string_view name) const {
  return must(os::read_file(path(name), SIZE_MAX));
}

bool Scratch::exists(std::string_view name) const { return os::stamp_of(path(name)).exists; }

}  // namespace sshgate::test
