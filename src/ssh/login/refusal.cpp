#include "ssh/login/refusal.hpp"

#include <tuple>

#include "base/id.hpp"
#include "base/json.hpp"
#include "base/os/file.hpp"
#include "crypto/sha256.hpp"

namespace sshgate::ssh {
namespace {

constexpr std::int64_t kUnansweredPauseMs = 60'000;

// Sixteen bits: enough to notice a new password, too few to find the old one by.
std::string password_check(const std::string& salt, const Credentials& credentials) {
  return crypto::sha256_hex(salt + credentials.password.value_or("")).substr(0, 4);
}

}  // namespace

Result<PasswordTurn> PasswordTurn::take(const Attempt& attempt) {
  PasswordTurn turn;
  turn.credentials_ = &attempt.hop.credentials;
  const auto& path = turn.credentials_->refusal_file;
  if (path.empty()) return turn;
  std::ignore = os::make_private_directories(os::parent_of(path));
  for (;;) {
    auto lock = os::lock_file(path + ".lock", Clock::now() + Duration{50});
    if (lock) {
      turn.lock_ = std::move(*lock);
      return turn;
    }
    if (lock.error().code != ErrorCode::timed_out) {
      return attempt.failure("the record of rejected passwords cannot be kept",
                             lock.error().next_step, lock.error().cause);
    }
    if (attempt.stop.requested() || Clock::now() >= attempt.deadline) {
      return attempt.failure("another login with this password has not finished");
    }
  }
}

std::optional<Refusal> PasswordTurn::earlier_refusal() const {
  if (!lock_) return std::nullopt;
  const auto record = os::read_file(credentials_->refusal_file, 4096).and_then(parse_json_object);
  if (!record ||
      text_at(*record, "check") != password_check(text_at(*record, "salt"), *credentials_)) {
    return std::nullopt;
  }
  if (const auto until = integer_at(*record, "until_ms")) {
    return unix_time_ms() < *until ? std::optional{Refusal::unanswered} : std::nullopt;
  }
  return flag_at(*record, "needs_code") ? Refusal::needs_code : Refusal::rejected;
}

void PasswordTurn::remember(Refusal refusal) const {
  if (!lock_) return;
  const auto salt = random_token(16);
  json::object record{{"version", 1},
                      {"salt", salt},
                      {"check", password_check(salt, *credentials_)},
                      {"needs_code", refusal == Refusal::needs_code}};
  if (refusal == Refusal::unanswered) record["until_ms"] = unix_time_ms() + kUnansweredPauseMs;
  // The login's own failure is the one to report.
  std::ignore = os::write_atomically(credentials_->refusal_file, to_json(record));
}

}  // namespace sshgate::ssh
