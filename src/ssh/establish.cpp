#include "ssh/establish.hpp"

#include <map>
#include <mutex>
#include <vector>

#include "base/os/file.hpp"
#include "base/text.hpp"
#include "ssh/login/authenticate.hpp"
#include "ssh/login/handshake.hpp"
#include "ssh/trust/host_keys.hpp"

namespace sshgate::ssh {
namespace {

const std::vector<PublicKey>& recorded_keys(const KnownKeys& known) {
  return known.keys.empty() ? known.portless_keys : known.keys;
}

// What the files looked like when they last vouched for a key.
class TrustMemory {
 public:
  TrustMemory(const Hop& hop, const std::string& host_key_line)
      : subject_(join(hop.known_hosts_files, "\n") + '\n' + known_name_of(hop).text() + ' ' +
                 host_key_line) {}

  static std::vector<os::FileStamp> stamps_now(const Hop& hop) {
    std::vector<os::FileStamp> stamps;
    stamps.reserve(hop.known_hosts_files.size());
    for (const auto& path : hop.known_hosts_files) stamps.push_back(os::stamp_of(path));
    return stamps;
  }

  [[nodiscard]] bool holds(const std::vector<os::FileStamp>& stamps) const {
    const std::lock_guard lock{mutex_};
    const auto found = vouched_.find(subject_);
    return found != vouched_.end() && found->second == stamps;
  }

  void keep(std::vector<os::FileStamp> stamps) const {
    const std::lock_guard lock{mutex_};
    vouched_[subject_] = std::move(stamps);
  }

 private:
  std::string subject_;
  static inline std::mutex mutex_;
  static inline std::map<std::string, std::vector<os::FileStamp>> vouched_;
};

}  // namespace

Result<Session> log_in(const Hop& hop, Link link, const Stop& stop) {
  Attempt attempt{hop, stop, Stage::key_exchange};
  auto stamps = TrustMemory::stamps_now(hop);
  const auto known = TRY(read_known_keys(hop));
  const auto reopen = std::exchange(link.reopen, nullptr);
  std::optional<Certificate> certificate;
  if (!known.authorities.empty() && reopen) {
    certificate = TRY(fetch_certificate(attempt, link));
    link = TRY(reopen());
    link.reopen = nullptr;
  }
  const bool certified =
      certificate && check_host_key(hop, known, certificate->subject, certificate);
  auto expected = recorded_keys(known);
  if (certified || (certificate && expected.empty())) expected = {certificate->subject};

  auto session = TRY(shake_hands(attempt, std::move(link), expected));
  const auto key = host_key_of(session);
  if (auto checked = check_host_key(hop, known, key, certificate); !checked) {
    if (checked.error().code != ErrorCode::host_key_unknown || !hop.accept_new_host_key) {
      return fail(std::move(checked).error());
    }
    TRY(record_host_key(hop, key));
  }
  session.host_key_line =
      certified && certificate->subject == key ? certificate->whole.line() : key.line();
  TrustMemory{hop, session.host_key_line}.keep(std::move(stamps));

  attempt.stage = Stage::login;
  attempt.restart_clock();
  TRY(authenticate(attempt, session));
  return session;
}

bool still_trusted(const Hop& hop, const std::string& host_key_line) {
  const TrustMemory memory{hop, host_key_line};
  auto stamps = TrustMemory::stamps_now(hop);
  if (memory.holds(stamps)) return true;
  const auto key = PublicKey::parse(host_key_line);
  const auto known = read_known_keys(hop);
  if (!key || !known) return false;
  const auto certificate = Certificate::parse(*key);
  if (!check_host_key(hop, *known, certificate ? certificate->subject : *key, certificate)) {
    return false;
  }
  memory.keep(std::move(stamps));
  return true;
}

Result<std::string> fetch_host_key(const Hop& hop, Link link, const Stop& stop) {
  const auto known = TRY(read_known_keys(hop));
  const auto session =
      TRY(shake_hands({hop, stop, Stage::key_exchange}, std::move(link), recorded_keys(known)));
  return host_key_of(session).line();
}

}  // namespace sshgate::ssh
