// A request while it runs: what other threads may see of it and do to it.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "api/answer.hpp"
#include "base/stop.hpp"

namespace sshgate::gate {

// Safe to call from any thread.
class Job {
 public:
  struct Summary {
    std::string id;
    std::string operation;
    std::string session;
    unsigned uid = 0;
    std::string text;  // What it does, redacted.
    std::vector<std::string> hosts;
    std::int64_t started_ms = 0;
    bool admitted = false;
    bool may_change = false;
  };

  explicit Job(Summary summary) : summary_(std::move(summary)) {}

  [[nodiscard]] std::string id() const;  // Final once admitted.
  [[nodiscard]] Summary summary() const;
  void update(const std::function<void(Summary&)>& change);

  [[nodiscard]] Stop& stop() { return stop_; }

  // `fill` adds the result so far to a `running` answer. It is called from other threads until
  // the job finishes, so it must own what it reads.
  void report_progress_with(std::function<void(api::Answer&)> fill);

  // For the closing audit record, beside the answer's status: the output's hash, say.
  void add_to_record(std::string_view key, json::value value);
  [[nodiscard]] json::object record_fields() const;

  void finish(api::Answer answer);
  [[nodiscard]] bool finished() const { return finished_.requested(); }
  [[nodiscard]] int finished_fd() const { return finished_.fd(); }

  // The final answer, or else `running` with the result so far.
  [[nodiscard]] api::Answer answer() const;

 private:
  mutable std::mutex mutex_;
  Summary summary_;
  Stop stop_;
  Stop finished_;
  std::function<void(api::Answer&)> fill_progress_;
  json::object record_fields_;
  std::optional<api::Answer> answer_;
};

}  // namespace sshgate::gate
