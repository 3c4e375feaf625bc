#include "output/capture.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/utf8.hpp"
#include "crypto/sha256.hpp"
#include "output/redactor.hpp"

namespace sshgate::output {
namespace {

// How long an unfinished line waits for its end before it is taken for a prompt.
constexpr Duration kPromptDelay{100};
// A write can be a whole SSH window. In slices, its copies stay small and in the processor's cache.
constexpr std::size_t kSliceBytes = std::size_t{128} << 10U;

struct CapturedStream {
  CapturedStream(Stream which, const Redaction& redaction) : stream(which), redactor(redaction) {}

  Stream stream;
  Redactor redactor;
  Deadline release_at = kNoDeadline;
  std::unique_ptr<Spool> spool;

  // What a snapshot reads.
  Ends ends;
  crypto::Sha256 forwarded_hash;
  std::optional<crypto::Sha256> whole_hash;
  std::uint64_t forwarded_bytes = 0;
  std::size_t redactions = 0;
};

}  // namespace

struct Capture::State {
  explicit State(CaptureOptions given)
      : options(std::move(given)),
        out(Stream::out, options.redaction),
        err(Stream::err, options.redaction) {
    if (!options.hash_whole) return;
    out.whole_hash.emplace();
    err.whole_hash.emplace();
  }

  void deliver(CapturedStream& captured);
  void release_due_lines();
  void release_until_closed();
  void close(std::unique_lock<std::mutex>& lock);
  [[nodiscard]] StreamSnapshot snapshot_of(const CapturedStream& captured) const;

  CaptureOptions options;
  std::mutex writing;  // Held while forwarding, so possibly for long.
  std::mutex reading;
  CapturedStream out;
  CapturedStream err;
  std::string masked;
  bool closed = false;
  std::condition_variable changed;
  bool releaser_waits_for_line = false;
  std::thread releaser;  // Started by the first unfinished line that a caller is waiting for.
};

void Capture::State::deliver(CapturedStream& captured) {
  if (masked.empty()) return;
  if (options.store && !captured.spool) {
    captured.spool = options.store->create(options.key, captured.stream);
  }
  if (captured.spool) captured.spool->append(masked);
  std::string_view passed = options.forward ? masked : std::string_view{};
  if (options.max_bytes) {
    const bool cut = captured.forwarded_bytes < captured.ends.size();
    passed = first_bytes(passed, cut ? 0 : *options.max_bytes - captured.forwarded_bytes);
  }
  {
    const std::lock_guard lock{reading};
    captured.ends.append(masked);
    captured.redactions = captured.redactor.count();
    if (captured.whole_hash) captured.whole_hash->update(masked);
    captured.forwarded_hash.update(passed);
    captured.forwarded_bytes += passed.size();
  }
  if (!passed.empty()) options.forward(captured.stream, passed);
  masked.clear();
}

void Capture::State::release_due_lines() {
  for (CapturedStream* captured : {&out, &err}) {
    if (closed || Clock::now() < captured->release_at) continue;
    captured->release_at = kNoDeadline;
    captured->redactor.release(masked);
    deliver(*captured);
  }
}

void Capture::State::release_until_closed() {
  std::unique_lock lock{writing};
  while (!closed) {
    const Deadline next = std::min(out.release_at, err.release_at);
    releaser_waits_for_line = next == kNoDeadline;
    if (releaser_waits_for_line) {
      changed.wait(lock);
    } else {
      changed.wait_until(lock, next);
    }
    release_due_lines();
  }
}

void Capture::State::close(std::unique_lock<std::mutex>& lock) {
  closed = true;
  out.spool.reset();
  err.spool.reset();
  std::thread ending = std::move(releaser);
  lock.unlock();
  changed.notify_all();
  if (ending.joinable()) ending.join();
}

StreamSnapshot Capture::State::snapshot_of(const CapturedStream& captured) const {
  const auto limit =
      std::min<std::uint64_t>(options.max_bytes.value_or(kAnswerBytes), kAnswerBytes);
  const auto excerpt = captured.ends.excerpt({.max_bytes = limit, .for_model = options.for_model});
  StreamSnapshot snapshot{.text = to_valid_utf8(excerpt.text),
                          .truncated = excerpt.truncated,
                          .bytes = captured.ends.size(),
                          .redactions = captured.redactions};
  snapshot.sha256 =
      options.forward ? captured.forwarded_hash.hex() : crypto::sha256_hex(snapshot.text);
  if (captured.whole_hash) snapshot.whole_sha256 = captured.whole_hash->hex();
  snapshot.cut = options.forward && captured.forwarded_bytes < snapshot.bytes;
  return snapshot;
}

Capture::Capture(CaptureOptions options) : state_(std::make_unique<State>(std::move(options))) {}

Capture::~Capture() {
  std::unique_lock lock{state_->writing};
  state_->close(lock);
}

void Capture::write(Stream stream, std::string_view raw_bytes) {
  State& state = *state_;
  const std::lock_guard lock{state.writing};
  if (state.closed) return;
  CapturedStream& captured = stream == Stream::out ? state.out : state.err;
  for (std::size_t at = 0; at < raw_bytes.size(); at += kSliceBytes) {
    captured.redactor.feed(raw_bytes.substr(at, kSliceBytes), state.masked);
    if (!state.masked.empty()) captured.release_at = kNoDeadline;
    state.deliver(captured);
  }
  if (!captured.redactor.holds_back() || captured.release_at != kNoDeadline) return;
  captured.release_at = Clock::now() + kPromptDelay;
  if (!state.options.forward) return;
  if (!state.releaser.joinable()) {
    state.releaser = std::thread{[&state] { state.release_until_closed(); }};
  } else if (state.releaser_waits_for_line) {
    state.changed.notify_all();
  }
}

void Capture::finish() {
  std::unique_lock lock{state_->writing};
  if (state_->closed) return;
  for (CapturedStream* captured : {&state_->out, &state_->err}) {
    captured->redactor.finish(state_->masked);
    state_->deliver(*captured);
  }
  state_->close(lock);
}

Snapshot Capture::snapshot() {
  if (!state_->options.forward) {
    const std::lock_guard lock{state_->writing};
    state_->release_due_lines();
  }
  const std::lock_guard lock{state_->reading};
  return {state_->snapshot_of(state_->out), state_->snapshot_of(state_->err)};
}

}  // namespace sshgate::output
