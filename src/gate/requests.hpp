// Requests that are running, and how finished ones ended.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "gate/job.hpp"
#include "gate/record_store.hpp"

namespace sshgate::gate {

// Safe to call from any thread. A caller sees only its own OS user's requests.
class Requests {
 public:
  explicit Requests(std::string directory) : store_(std::move(directory)) {}

  void add(const std::shared_ptr<Job>& job);

  // Leaves word that its outcome is unknown, in case the daemon dies before it ends.
  void mark_unfinished(const Job& job);

  // Moves a finished job's answer to disk.
  void retire(const Job& job);
  void store(unsigned uid, const api::Answer& answer);

  [[nodiscard]] std::shared_ptr<Job> job(const std::string& id, unsigned uid) const;
  [[nodiscard]] std::optional<api::Answer> stored_answer(const std::string& id, unsigned uid) const;
  [[nodiscard]] std::vector<std::shared_ptr<Job>> running() const;  // Oldest first.

  void prune() const;

 private:
  RecordStore store_;
  mutable std::mutex mutex_;
  std::mutex retiring_;  // So that `unknown` never overwrites the real answer.
  std::map<std::string, std::shared_ptr<Job>> jobs_;
};

}  // namespace sshgate::gate
