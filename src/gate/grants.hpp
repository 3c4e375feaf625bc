// Standing approvals: the very same request may run again unasked.
#pragma once

#include <mutex>
#include <optional>

#include "gate/record_store.hpp"

namespace sshgate::gate {

struct Grant {
  std::string id;
  std::string identity;  // As Approval::identity.
  std::string session;   // Empty: every session.
  std::vector<std::string> hosts;
  std::string summary;
  std::int64_t created_ms = 0;
  std::optional<std::int64_t> expires_ms;
};

// Safe to call from any thread. An expired grant is as good as gone.
class Grants {
 public:
  explicit Grants(std::string directory);

  [[nodiscard]] std::optional<Grant> covering(const std::string& identity,
                                              const std::string& session);
  [[nodiscard]] std::vector<Grant> list();  // Oldest first.
  [[nodiscard]] Result<> add(const Grant& grant);
  [[nodiscard]] Result<> remove(const std::string& id);

 private:
  void drop_expired();

  RecordStore store_;
  std::mutex mutex_;
  std::vector<Grant> grants_;
};

}  // namespace sshgate::gate
