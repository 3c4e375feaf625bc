#include "gate/grants.hpp"

#include <algorithm>

#include "base/id.hpp"

namespace sshgate::gate {

Grants::Grants(std::string directory) : store_(std::move(directory)) {
  for (const auto& record : store_.load_all()) {
    if (!is_id(text_at(record, "id"), "g")) continue;
    grants_.push_back({.id = text_at(record, "id"),
                       .identity = text_at(record, "identity"),
                       .session = text_at(record, "session"),
                       .hosts = texts_at(record, "hosts"),
                       .summary = text_at(record, "summary"),
                       .created_ms = integer_at(record, "created_ms").value_or(0),
                       .expires_ms = integer_at(record, "expires_ms")});
  }
  std::ranges::sort(grants_, {}, &Grant::created_ms);
}

void Grants::drop_expired() {
  std::erase_if(grants_, [this](const Grant& grant) {
    if (!grant.expires_ms || unix_time_ms() < *grant.expires_ms) return false;
    std::ignore = store_.remove(grant.id);  // If the file stays, it is still expired next time.
    return true;
  });
}

std::optional<Grant> Grants::covering(const std::string& identity, const std::string& session) {
  const std::lock_guard lock{mutex_};
  drop_expired();
  const auto found = std::ranges::find_if(grants_, [&](const Grant& grant) {
    return grant.identity == identity && (grant.session.empty() || grant.session == session);
  });
  return found == grants_.end() ? std::nullopt : std::optional{*found};
}

std::vector<Grant> Grants::list() {
  const std::lock_guard lock{mutex_};
  drop_expired();
  return grants_;
}

Result<> Grants::add(const Grant& grant) {
  json::object record = {{"id", grant.id},           {"identity", grant.identity},
                         {"session", grant.session}, {"hosts", to_array(grant.hosts)},
                         {"summary", grant.summary}, {"created_ms", grant.created_ms}};
  if (grant.expires_ms) record["expires_ms"] = *grant.expires_ms;
  const std::lock_guard lock{mutex_};
  TRY(store_.save(grant.id, std::move(record), os::Durability::synced));
  grants_.push_back(grant);
  return {};
}

Result<> Grants::remove(const std::string& id) {
  const std::lock_guard lock{mutex_};
  TRY(store_.remove(id));
  std::erase_if(grants_, [&](const Grant& grant) { return grant.id == id; });
  return {};
}

}  // namespace sshgate::gate
