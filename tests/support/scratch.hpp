// A directory that lasts as long as one test.
#pragma once

#include <string>
#include <string_view>

namespace sshgate::test {

// Its functions throw on failure, which fails the test.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string path(std::string_view name) const;

  // Makes missing parents. Returns the file's path.
  std::string write(std::string_view name, std::string_view bytes, unsigned mode = 0600) const;
  [[nodiscard]] std::string read(std::string_view name) const;
  [[nodiscard]] bool exists(std::string_view name) const;

 private:
  std::string path_;
};

}  // namespace sshgate::test
