// Finds a request by its id, wherever it is in its life.
#pragma once

#include <variant>

#include "gate/approvals.hpp"
#include "gate/call.hpp"

namespace sshgate::ops::requests {

// Waiting, running, or over.
using Found = std::variant<gate::Approval, std::shared_ptr<gate::Job>, api::Answer>;

// The caller's own request that the `id` argument names. A detached job is collected first.
[[nodiscard]] Result<Found> find(gate::Call& call);

// The same, contacting no host: a detached job is as it was when it started.
[[nodiscard]] Result<Found> find_at_hand(const gate::Call& call);

// Like find_at_hand, once it is no longer pending, or the caller's patience has run out.
[[nodiscard]] Result<Found> find_decided(const gate::Call& call);

[[nodiscard]] api::Answer answer_of(const Found& found);

}  // namespace sshgate::ops::requests
