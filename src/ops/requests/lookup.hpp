// Finds a request by its id, wherever it is in its life.
#pragma once

#include <variant>

#include "gate/approvals.hpp"
#include "gate/call.hpp"

namespace sshgate::ops::requests {

// Waiting, running, or over.
using Found = std::variant<gate::Approval, std::shared_ptr<gate::Job>, api::Answer>;

// The caller's own request that the `id` argument names.
[[nodiscard]] Result<Found> find(const gate::Call& call);

// The same, once it is no longer pending, or the caller's patience has run out.
[[nodiscard]] Result<Found> find_decided(const gate::Call& call);

[[nodiscard]] api::Answer answer_of(const Found& found);

}  // namespace sshgate::ops::requests
