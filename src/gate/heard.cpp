#include "gate/heard.hpp"

#include <algorithm>

namespace sshgate::gate {
namespace {

Heard::Offsets offsets_in(const json::object& fields) {
  return {static_cast<std::uint64_t>(integer_at(fields, "stdout_bytes").value_or(0)),
          static_cast<std::uint64_t>(integer_at(fields, "stderr_bytes").value_or(0))};
}

json::object as_fields(const Heard::Offsets& offsets) {
  return {{"stdout_bytes", offsets[0]}, {"stderr_bytes", offsets[1]}};
}

json::object marks_of(const RecordStore& store, const std::string& id) {
  const auto record = store.load(id);
  return record ? object_at(*record, "sessions") : json::object{};
}

}  // namespace

Heard::Heard(Services& services) : store_(services.home.path("heard")) {}

Heard::Offsets Heard::by(const std::string& session, const std::string& id) const {
  return offsets_in(object_at(marks_of(store_, id), session));
}

void Heard::mark(const std::string& session, const std::string& id, const Offsets& offsets) {
  const std::lock_guard lock{mutex_};
  auto marks = marks_of(store_, id);
  if (offsets_in(object_at(marks, session)) == offsets) return;
  marks[session] = as_fields(offsets);
  std::ignore = store_.save(id, {{"sessions", std::move(marks)}}, os::Durability::cached);
  if (Clock::now() < next_prune_) return;
  next_prune_ = Clock::now() + std::chrono::hours{1};
  store_.prune(std::chrono::days{7}, 10'000);
}

void Heard::mark(const std::string& session, const api::Answer& answer) {
  if (answer.status == api::Status::running) mark(session, answer.id, offsets_in(answer.fields));
}

void Heard::rewind(const std::string& id, std::uint64_t offset) {
  const std::lock_guard lock{mutex_};
  const auto marks = marks_of(store_, id);
  json::object rewound;
  for (const auto& entry : marks) {
    const auto [out, err] = offsets_in(object_at(marks, entry.key()));
    rewound[entry.key()] = as_fields({std::min(out, offset), std::min(err, offset)});
  }
  if (rewound == marks) return;
  std::ignore = store_.save(id, {{"sessions", std::move(rewound)}}, os::Durability::cached);
}

}  // namespace sshgate::gate
