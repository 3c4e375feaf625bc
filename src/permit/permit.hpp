// Proof that the gate judged and recorded what is about to happen.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/result.hpp"

namespace sshgate {

namespace gate {
class Gate;
}
namespace test {
struct PermitForger;  // Defined by unit tests of the layers below the gate.
}

// Whatever reaches a host or changes a setting demands one, and only the gate can make one.
class Permit {
 public:
  Permit(Permit&&) = default;
  Permit& operator=(Permit&&) = default;

  [[nodiscard]] const std::string& request_id() const { return request_id_; }

  // Fails with the gate's refusal for a host that this permit does not cover.
  [[nodiscard]] Result<> covers(const std::string& host) const {
    const auto found = hosts_.find(host);
    if (found == hosts_.end()) {
      return fail(ErrorCode::denied, "the request was not judged for this host",
                  "name the host in the request");
    }
    if (found->second.refusal) return fail(*found->second.refusal);
    return {};
  }

  // False when everything permitted on the host is a proven read.
  [[nodiscard]] bool may_change(const std::string& host) const {
    const auto found = hosts_.find(host);
    return found == hosts_.end() || found->second.may_change;
  }

 private:
  friend class gate::Gate;
  friend struct test::PermitForger;

  struct Grant {
    bool may_change = false;
    std::optional<Error> refusal;
  };

  Permit() = default;

  std::string request_id_;
  std::map<std::string, Grant> hosts_;
};

}  // namespace sshgate
