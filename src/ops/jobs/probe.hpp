// Leave from the gate to put fixed questions to the host of an earlier request.
#pragma once

#include "gate/call.hpp"
#include "remote/command.hpp"

namespace sshgate::ops::jobs {

struct HostProbe {
  // Judged, and audited under the id of the request that it follows up.
  [[nodiscard]] static Result<HostProbe> obtain(gate::Call& call, const std::string& id,
                                                const std::string& host, std::string purpose);

  [[nodiscard]] remote::Access access(gate::Call& call) const;

  gate::Target target;
  Permit permit;
};

}  // namespace sshgate::ops::jobs
