// How the operator proves presence.
#pragma once

#include <mutex>
#include <string>

#include "base/result.hpp"
#include "permit/permit.hpp"

namespace sshgate::gate {

// Safe to call from any thread.
class Passphrase {
 public:
  explicit Passphrase(std::string path) : path_(std::move(path)) {}

  [[nodiscard]] bool is_set() const;

  // Fails with `denied`. After three wrong tries in a row each further one must wait twice as long
  // as the last, across restarts too.
  [[nodiscard]] Result<> verify(const std::string& attempt);

  [[nodiscard]] Result<> set(const Permit& permit, const std::string& passphrase);
  void remove(const Permit& permit);

 private:
  std::string path_;
  std::mutex mutex_;
};

}  // namespace sshgate::gate
