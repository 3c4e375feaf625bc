// One call's dealings with a detached job: fetching its news, and stopping it.
#pragma once

#include <memory>
#include <optional>

#include "gate/call.hpp"
#include "ops/jobs/ledger.hpp"
#include "ops/jobs/probe.hpp"
#include "remote/posix/spool.hpp"

namespace sshgate::ops::jobs {

// Several calls may collect the same job at once; its end is stored and audited once.
class Collector {
 public:
  // For the job that the `id` argument names. Null if that is not detached, or is still starting.
  [[nodiscard]] static std::unique_ptr<Collector> attach(gate::Call& call);

  Collector(gate::Call& call, Detached job, std::shared_ptr<Collection> collection);

  // Stores the new output, and says how the job stands: `unknown` if the host would not tell. If
  // there is no news, the host waits for some for about `linger`.
  [[nodiscard]] api::Answer collect(Duration linger = {});

  // Returns whether it was running.
  [[nodiscard]] Result<bool> stop();

  [[nodiscard]] bool ended() const { return ended_; }
  // Why the last collection failed, if it did.
  [[nodiscard]] const std::optional<Error>& setback() const { return setback_; }

 private:
  using State = remote::posix::JobState;

  [[nodiscard]] Result<> reach();
  [[nodiscard]] Result<> open_transcripts();
  [[nodiscard]] Result<State> fetch(std::string script, Duration linger);
  [[nodiscard]] Result<> note_cancelled(bool cancelled);
  void add_output(api::Answer& answer) const;
  void conclude(const State& state);
  void audit_result(api::Answer& answer) const;

  gate::Call& call_;
  Ledger& ledger_;
  Detached job_;
  std::shared_ptr<Collection> collection_;
  std::optional<HostProbe> probe_;
  std::optional<remote::Elevation> elevation_;
  std::optional<Error> setback_;
  bool ended_ = false;
};

}  // namespace sshgate::ops::jobs
