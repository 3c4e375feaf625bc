// The program that made a call, as an operation sees it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "base/os/fd.hpp"
#include "base/result.hpp"
#include "base/stream.hpp"
#include "base/time.hpp"

namespace sshgate::gate {

struct Reply {
  json::object fields;
  std::vector<os::Fd> descriptors;
};

// Safe to call from any thread. Once the caller has been answered or has gone, what is written
// is dropped; once it has gone, questions fail.
class Front {
 public:
  Front() = default;
  Front(const Front&) = delete;
  Front& operator=(const Front&) = delete;
  virtual ~Front() = default;

  // Output for a caller that streams. Blocks while the reader is slow, but not past `deadline` or
  // the call's stop; the bytes are queued either way.
  virtual void write(Stream stream, std::string_view bytes, Deadline deadline) = 0;

  virtual void note(std::string_view text) = 0;  // Shown at once, on stderr.

  // Skipped while the front is behind. `total` is zero if unknown.
  virtual void progress(std::uint64_t done, std::uint64_t total, std::string_view text) = 0;

  // Has the front do something with the caller's own rights; src/front/client/errands/ holds the
  // kinds. Blocks until it replies.
  [[nodiscard]] virtual Result<Reply> ask(std::string_view kind, json::object question) = 0;

  // The common errands.
  [[nodiscard]] Result<std::string> ask_line(std::string_view prompt);    // On the terminal.
  [[nodiscard]] Result<std::string> ask_secret(std::string_view prompt);  // Likewise, unechoed.
  // From --passphrase-file, else like ask_secret.
  [[nodiscard]] Result<std::string> ask_passphrase(std::string_view prompt);
  // not_found if the caller's environment lacks it.
  [[nodiscard]] Result<std::string> environment_variable(std::string_view name);
  // Absolute, with links resolved as far as the path exists.
  [[nodiscard]] Result<std::string> resolve_path(std::string_view path);
  // Opens what resolve_path returned, and fails if a link has appeared in it since.
  [[nodiscard]] Result<os::Fd> open_for_reading(std::string_view resolved_path);
};

}  // namespace sshgate::gate
