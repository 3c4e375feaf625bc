// One call in progress: all that an operation's handler is given.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "api/answer.hpp"
#include "api/arguments.hpp"
#include "api/request.hpp"
#include "base/os/fd.hpp"
#include "gate/front.hpp"
#include "gate/intent.hpp"
#include "gate/job.hpp"
#include "gate/local_places.hpp"
#include "gate/services.hpp"
#include "gate/settings.hpp"
#include "permit/permit.hpp"

namespace sshgate::gate {

struct Caller {
  unsigned uid = 0;
  bool is_operator = false;  // Proven for this call; only operator verbs ask for the proof.
  api::Origin origin;
  std::string user;                 // The OS user's name.
  std::vector<std::string> groups;  // Its OS groups; looked up only by an isolated daemon.
  bool may_operate = true;          // False outside an isolated daemon's operator group.
};

struct Preview {
  Permit permit;
  // False when the look itself would need approval: then nothing learned from it, not even an
  // error, may reach the caller before admit() succeeds.
  bool may_show = false;
};

struct Call {
  const api::Operation& operation;
  api::Arguments args;
  Caller caller;
  Front& front;
  Services& services;
  std::shared_ptr<const Settings> settings;
  std::shared_ptr<Job> job;
  os::Fd input;  // From `stdin` or `input`, or as it was stored for an approval. Often none.
  Deadline answer_by = kNoDeadline;  // From `wait`: when the caller wants to hear something.
  bool resumes = false;              // `wait` is running the approved request that `job` names.
  std::shared_ptr<PlacesOfCall> places = std::make_shared<PlacesOfCall>();

  // Judges the intent, consumes an approval if it needs one, and writes the audit record. A
  // refusal or a pending request is the error, to be returned as it is. Call it once. The closing
  // record is written from the handler's answer.
  [[nodiscard]] Result<Permit> admit(const Intent& intent);

  // For a look that must come before the intent can be stated: resolving links, reading the file
  // whose diff the approver will see. Only reads may be previewed; fails if one is denied.
  [[nodiscard]] Result<Preview> preview(const Intent& intent);

  // The verdict that admit() would start from, with no record and no request.
  [[nodiscard]] policy::Judgement judge(const Effect& effect) const;

  // Audits something within an admitted request: a host's result in a fleet, a plan's step, a key
  // installed on the way. Strings are redacted.
  [[nodiscard]] Result<> record(std::string_view event, json::object fields);

  // Sets caller.is_operator, asking for the passphrase if there is one. Operator verbs have had
  // this done; it is for an agent's verb that can do more for the operator. The code is `pending`
  // when no passphrase was offered.
  [[nodiscard]] Result<> prove_operator();

  // The `host` argument, else what `use` set for this session.
  [[nodiscard]] Result<std::string> target_name() const;

  [[nodiscard]] const Stop& stop() const { return job->stop(); }
};

using Handler = Result<api::Answer> (*)(Call&);

}  // namespace sshgate::gate
