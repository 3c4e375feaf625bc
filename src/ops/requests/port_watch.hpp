// Looks whether a request has opened a port on its host.
#pragma once

#include "ops/jobs/footprints.hpp"
#include "ops/jobs/probe.hpp"

namespace sshgate::ops::requests {

class PortWatch {
 public:
  [[nodiscard]] static Result<PortWatch> begin(gate::Call& call, const std::string& id,
                                               const std::string& host, std::uint16_t port);

  [[nodiscard]] Result<remote::posix::Listening> look(gate::Call& call);

 private:
  PortWatch(jobs::HostProbe probe, std::string id, std::uint16_t port)
      : probe_(std::move(probe)), id_(std::move(id)), port_(port) {}

  [[nodiscard]] Result<remote::posix::Listeners> list(
      gate::Call& call, std::optional<remote::Elevation> elevation) const;

  [[nodiscard]] Result<> ask_to_elevate(gate::Call& call);

  jobs::HostProbe probe_;
  std::string id_;
  std::uint16_t port_;
  std::int64_t began_ms_ = unix_time_ms();
  std::optional<remote::posix::Sockets> at_first_look_;
  std::optional<bool> may_elevate_;  // Once the gate has been asked.
};

}  // namespace sshgate::ops::requests
