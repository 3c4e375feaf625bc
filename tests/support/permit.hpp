// Permits for unit tests of the layers below the gate.
#pragma once

#include <string>

#include "permit/permit.hpp"

namespace sshgate::test {

struct PermitForger {
  static Permit for_host(const std::string& host, bool may_change = false) {
    Permit permit;
    permit.hosts_[host].may_change = may_change;
    return permit;
  }
};

}  // namespace sshgate::test
