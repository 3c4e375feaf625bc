// The failure value shared by every layer.
#pragma once

#include <string>
#include <utility>

#include <tl/expected.hpp>

namespace sshgate {

// Callers branch on the code, never on text. api::status_of maps each to an exit status.
enum class ErrorCode {
  invalid,           // Usage or configuration; nothing ran.
  not_found,         // A file or other thing that the operation needed is not there.
  failed,            // The operation was tried and did not work.
  denied,            // By policy or by the operator.
  pending,           // Waits for approval.
  timed_out,         // Stopped at a time limit.
  cancelled,         // Stopped on request.
  outcome_unknown,   // The link was lost after the action left.
  unreachable,       // No connection could be made; nothing ran.
  host_key_unknown,  // Like unreachable, as are the next two.
  host_key_refused,  // Changed or revoked.
  login_refused,
};

struct Error {
  ErrorCode code = ErrorCode::failed;
  std::string cause;      // What happened, and to what. Never a secret, address or key path.
  std::string next_step;  // Something the reader is allowed to do.
  std::string detail;     // For the operator alone: addresses, user names, key paths.
};

template <class T = void>
using Result = tl::expected<T, Error>;
using Failure = tl::unexpected<Error>;

[[nodiscard]] inline Failure fail(Error error) { return Failure{std::move(error)}; }

[[nodiscard]] inline Failure fail(ErrorCode code, std::string cause, std::string next_step) {
  return fail({.code = code, .cause = std::move(cause), .next_step = std::move(next_step)});
}

template <class T>
T take_value(Result<T>& result) {
  return std::move(*result);
}
inline void take_value(Result<>& /*result*/) {}

}  // namespace sshgate

// Yields the value of a Result, or returns its error from the enclosing function.
// Use it as a whole statement or initialiser, never inside a braced list: g++ leaks the members
// that were built before an early return.
#define TRY(...)                                                    \
  __extension__({                                                   \
    auto tried_ = (__VA_ARGS__);                                    \
    if (!tried_) return ::sshgate::fail(std::move(tried_).error()); \
    ::sshgate::take_value(tried_);                                  \
  })
