// A call's output, from the host's raw bytes to the answer and the audit record.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "gate/call.hpp"
#include "output/capture.hpp"

namespace sshgate::ops {

struct RecordingOptions {
  std::string host;
  // False where the handler lays the output out itself, as for a fleet: it then comes in the
  // answer, head and tail, whatever the caller.
  bool may_stream = true;
  bool for_folding = false;                           // Sets the field fleet::kOutputDigest.
  Deadline deadline = kNoDeadline;                    // A slow reader is not waited for past it.
  std::optional<output::Redaction> redaction;         // In place of the settings'.
  std::function<void(api::Answer&)> add_to_progress;  // Must own what it reads.
};

// Make it after admit(), when the request's id is final. Safe to call from any thread.
//
//   const Recording recording{call, {.host = name}};
//   recording.report_progress();
//   const auto outcome = remote::run(access, command, recording.sink());
//   recording.finish(answer);
class Recording {
 public:
  Recording(gate::Call& call, RecordingOptions options);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  [[nodiscard]] OutputSink sink() const;

  // Has a `running` answer show the output so far.
  void report_progress() const;

  // Ends the streams. Sets the fields stdout, stderr, truncated and redactions; `text` and
  // `error_text` unless they were streamed; `altered`; and a note on how to get what was left out.
  // The sizes and hashes go into the request's closing audit record.
  void finish(api::Answer& answer) const;

  // The same for one of several hosts: returns the sizes and hashes, for Call::record.
  [[nodiscard]] json::object finish_host(api::Answer& answer) const;

 private:
  struct Shared;
  std::function<void(api::Answer&)> add_to_progress_;
  std::shared_ptr<Shared> shared_;
  std::shared_ptr<gate::Job> job_;
};

[[nodiscard]] const output::Store& output_store(gate::Services& services);

// For an answer's text that is not a Recording's: the caller's style and the operator's limit.
[[nodiscard]] output::ExcerptStyle excerpt_style(const gate::Call& call);

}  // namespace sshgate::ops
