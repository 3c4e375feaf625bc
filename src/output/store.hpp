// Keeps redacted output on disk, within a quota and an age limit.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/os/fd.hpp"
#include "base/stream.hpp"

namespace sshgate::output {

struct StoreLimits {
  std::uint64_t stream_bytes = std::uint64_t{128} << 20U;  // Of a longer one, the end is kept too.
  std::uint64_t total_bytes = std::uint64_t{1} << 30U;
  std::size_t files = 10'000;
  std::chrono::seconds age = std::chrono::hours{72};
};

struct OutputKey {
  unsigned uid = 0;  // Output is found only by the OS user whose request made it.
  std::string id;
  std::string host;
};

// One stream as it stood when it was looked up. Its first head_bytes are in `head`; then
// gone_bytes are missing; then comes `tail`.
struct StoredStream {
  os::Fd head;
  std::uint64_t head_bytes = 0;
  std::uint64_t gone_bytes = 0;
  std::uint64_t lines_before_tail = 0;
  std::string tail;

  [[nodiscard]] std::uint64_t size() const { return head_bytes + gone_bytes + tail.size(); }
};

// Writes one stream, and completes its files when it is destroyed. A full disk shortens what is
// kept, and never fails the command.
class Spool {
 public:
  Spool() = default;
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  virtual ~Spool() = default;

  virtual void append(std::string_view bytes) = 0;
};

// Safe to call from any thread; copies share one store.
class Store {
 public:
  explicit Store(const std::string& directory, StoreLimits limits = {});

  // Replaces whatever the stream held.
  [[nodiscard]] std::unique_ptr<Spool> create(const OutputKey& key, Stream stream) const;

  // Also while it is being written. Nothing if it was empty or has expired.
  [[nodiscard]] std::optional<StoredStream> find(const OutputKey& key, Stream stream) const;

  // The hosts for which a request has output, sorted.
  [[nodiscard]] std::vector<std::string> hosts(unsigned uid, const std::string& id) const;

  // Removes what is too old, then the oldest until the rest fits. Writing does this by itself,
  // in the background.
  void sweep() const;

 private:
  struct State;
  class FileSpool;
  std::shared_ptr<State> state_;
};

[[nodiscard]] std::uint64_t count_lines(std::string_view bytes);  // Its line feeds.

}  // namespace sshgate::output
