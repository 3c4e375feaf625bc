// The hash-chained audit log.
#pragma once

#include <memory>
#include <string>

#include "audit/verify.hpp"
#include "base/json.hpp"
#include "base/os/file.hpp"
#include "base/result.hpp"

namespace sshgate::audit {

// The log as it stood at one moment; later records do not disturb a reader.
struct LogView {
  os::Fd file;
  std::uint64_t bytes = 0;
  Head head;

  [[nodiscard]] os::FileRange range() const { return {file.get(), 0, bytes}; }
};

struct Repair {
  Break mended;
  std::string backup;  // The path of the whole log as it was.
  std::uint64_t kept_records = 0;
  std::uint64_t removed_bytes = 0;
};

// Safe to call from any thread. Opens its files on first use, and notices when they are replaced.
class Log {
 public:
  explicit Log(std::string home_directory);
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log();

  // Adds version, sequence number, time and the chain's hashes to `record`, whose text is already
  // redacted. A write that fails leaves no part of the record behind.
  [[nodiscard]] Result<> append(const json::object& record, os::Durability durability);

  [[nodiscard]] Result<LogView> view();

  // Backs the log up, cuts it at its first break and records that. Nothing if it has no break.
  [[nodiscard]] Result<std::optional<Repair>> truncate_broken();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sshgate::audit
