// How much of a request's output each session has been given, so that `wait` repeats none.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <string>

#include "api/answer.hpp"
#include "gate/record_store.hpp"
#include "gate/services.hpp"

namespace sshgate::gate {

// Safe to call from any thread. A mark that cannot be saved only means that output is repeated.
class Heard : public Resident {
 public:
  using Offsets = std::array<std::uint64_t, 2>;  // Into stdout and stderr, after redaction.

  explicit Heard(Services& services);

  [[nodiscard]] Offsets by(const std::string& session, const std::string& id) const;
  void mark(const std::string& session, const std::string& id, const Offsets& offsets);

  // For a `running` answer that is about to be sent.
  void mark(const std::string& session, const api::Answer& answer);

  // Moves every session's marks back to `offset`, if they are past it.
  void rewind(const std::string& id, std::uint64_t offset);

 private:
  RecordStore store_;
  std::mutex mutex_;
  Deadline next_prune_;
};

}  // namespace sshgate::gate
