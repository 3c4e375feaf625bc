// The two streams of one command on their way to the caller: redacted, hashed, stored and cut.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/stream.hpp"
#include "output/excerpt.hpp"
#include "output/redaction.hpp"
#include "output/store.hpp"

namespace sshgate::output {

struct CaptureOptions {
  Redaction redaction;
  std::optional<std::uint64_t> max_bytes;  // The operator's limit for each stream.
  bool for_model = false;
  bool hash_whole = false;

  // Takes the redacted bytes for a caller that streams; it may block. It is never called twice at
  // once nor after finish(), but an unfinished line, such as a prompt, comes from another thread.
  OutputSink forward;

  std::optional<Store> store;
  OutputKey key;
};

struct StreamSnapshot {
  std::string text;         // All of it, or head and tail.
  bool truncated = false;   // `text` leaves something out.
  std::uint64_t bytes = 0;  // After redaction.
  std::size_t redactions = 0;
  std::string sha256;        // Of what the caller got: the forwarded bytes, or else `text`.
  std::string whole_sha256;  // Of all the redacted bytes, if hash_whole.
  bool cut = false;          // Forwarding stopped at max_bytes.
};

struct Snapshot {
  StreamSnapshot out;
  StreamSnapshot err;
};

// Safe to call from any thread.
class Capture {
 public:
  explicit Capture(CaptureOptions options);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture();  // Forwards nothing more.

  void write(Stream stream, std::string_view raw_bytes);
  void finish();  // Gives up what was held back. Later writes are ignored.

  // Never waits for a slow reader.
  [[nodiscard]] Snapshot snapshot();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sshgate::output
