#include "ops/requests/lookup.hpp"

#include "base/utf8.hpp"
#include "gate/consent.hpp"
#include "gate/requests.hpp"
#include "ops/jobs/collector.hpp"

namespace sshgate::ops::requests {

Result<Found> find(gate::Call& call) {
  if (const auto collector = jobs::Collector::attach(call)) return collector->collect();
  return find_at_hand(call);
}

Result<Found> find_at_hand(const gate::Call& call) {
  const std::string id = call.args.text("id");
  const unsigned uid = call.caller.uid;
  // In the order of a request's life, so that one that is moving on is not missed.
  const auto exclusive = call.services.approvals.lock();
  gate::close_stale_approvals(call.services);
  if (auto approval = call.services.approvals.find(id); approval && approval->uid == uid) {
    return *std::move(approval);
  }
  if (auto job = call.services.requests.job(id, uid)) return job;
  if (const auto job = call.services.resident<jobs::Ledger>().find(id, uid)) {
    return jobs::running_answer(*job);
  }
  if (auto answer = call.services.requests.stored_answer(id, uid)) return *std::move(answer);
  return fail(ErrorCode::invalid, "there is no request " + quote(id),
              "`sshgate jobs` lists the open ones; finished ones are kept for a week");
}

Result<Found> find_decided(const gate::Call& call) {
  const auto changes = call.services.approvals.subscribe();
  for (bool told = false;; told = true) {
    changes->clear();
    auto found = TRY(find_at_hand(call));
    const auto* approval = std::get_if<gate::Approval>(&found);
    if (approval == nullptr || !approval->is(gate::Approval::State::pending) ||
        call.stop().requested() || Clock::now() >= call.answer_by) {
      return found;
    }
    if (!told && call.caller.origin.streams) {
      call.front.note("waiting for the operator to run `sshgate approve " + approval->id + "`");
    }
    const Deadline expiry = Clock::now() + Duration{approval->expires_ms - unix_time_ms()};
    os::wait_readable({changes->fd(), call.stop().fd()}, std::min(call.answer_by, expiry));
  }
}

api::Answer answer_of(const Found& found) {
  if (const auto* approval = std::get_if<gate::Approval>(&found)) return answer_for(*approval);
  if (const auto* job = std::get_if<std::shared_ptr<gate::Job>>(&found)) return (*job)->answer();
  return std::get<api::Answer>(found);
}

}  // namespace sshgate::ops::requests
