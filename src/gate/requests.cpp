#include "gate/requests.hpp"

#include <algorithm>

#include "base/id.hpp"

namespace sshgate::gate {

void Requests::add(const std::shared_ptr<Job>& job) {
  const std::lock_guard lock{mutex_};
  jobs_[job->id()] = job;
}

void Requests::mark_unfinished(const Job& job) {
  const auto summary = job.summary();
  const std::lock_guard lock{retiring_};
  if (job.finished() || summary.by_operator) return;
  api::Answer answer{.status = api::Status::unknown,
                     .id = summary.id,
                     .reason = "the daemon ended while this ran, so its outcome is unknown",
                     .next = "check the host before trying again"};
  if (summary.hosts.size() == 1) answer.fields["host"] = summary.hosts.front();
  store(summary.uid, answer);
}

void Requests::retire(const Job& job) {
  const auto summary = job.summary();
  if (summary.stage != Job::Stage::admitted && summary.stage != Job::Stage::refused) return;
  if (!summary.by_operator) {
    const std::lock_guard lock{retiring_};
    store(summary.uid, job.answer());
  }
  const std::lock_guard lock{mutex_};
  jobs_.erase(summary.id);
}

// The audit log is the record; this is only what `status` repeats, so a full disk is no failure.
void Requests::store(unsigned uid, const api::Answer& answer) {
  std::ignore = store_.save(answer.id, {{"uid", uid}, {"answer", api::encode(answer)}},
                            os::Durability::cached);
}

std::shared_ptr<Job> Requests::job(const std::string& id, unsigned uid) const {
  const std::lock_guard lock{mutex_};
  const auto found = jobs_.find(id);
  if (found == jobs_.end()) return nullptr;
  const auto summary = found->second->summary();
  return summary.uid == uid && !summary.by_operator ? found->second : nullptr;
}

std::optional<api::Answer> Requests::stored_answer(const std::string& id, unsigned uid) const {
  const auto record = is_id(id, "r") ? store_.load(id) : std::nullopt;
  if (!record || integer_at(*record, "uid") != uid) return std::nullopt;
  return api::decode_answer(object_at(*record, "answer"));
}

std::vector<std::shared_ptr<Job>> Requests::running() const {
  std::vector<std::shared_ptr<Job>> running;
  const std::lock_guard lock{mutex_};
  for (const auto& [id, job] : jobs_) {
    if (!job->finished() && job->summary().stage == Job::Stage::admitted) running.push_back(job);
  }
  std::ranges::sort(running, {}, [](const auto& job) { return job->summary().started_ms; });
  return running;
}

void Requests::prune() const { store_.prune(std::chrono::days{7}, 10'000); }

}  // namespace sshgate::gate
