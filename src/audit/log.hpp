// The hash-chained audit log.
#pragma once

#include <memory>
#include <string>

#include "base/json.hpp"
#include "base/os/file.hpp"
#include "base/result.hpp"

namespace sshgate::audit {

// Safe to call from any thread. Opens its files on first use, and notices when they are replaced.
class Log {
 public:
  explicit Log(std::string home_directory);
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log();

  // Adds version, sequence number, time and the chain's hashes to `record`, whose text is already
  // redacted. After a failure the log is as it was before.
  [[nodiscard]] Result<> append(const json::object& record, os::Durability durability);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sshgate::audit
