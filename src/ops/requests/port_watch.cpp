#include "ops/requests/port_watch.hpp"

#include <fmt/core.h>

#include "ops/reach/target.hpp"

namespace sshgate::ops::requests {
namespace {

Failure cannot_see_ports(const std::string& host) {
  return fail(ErrorCode::invalid, fmt::format("{} has no way to list its ports", host),
              "wait for a line of output instead, with --until");
}

}  // namespace

Result<PortWatch> PortWatch::begin(gate::Call& call, const std::string& id, const std::string& host,
                                   std::uint16_t port) {
  const auto purpose = fmt::format("looks for a listener on port {}", port);
  auto probe = TRY(jobs::HostProbe::obtain(call, id, host, purpose));
  if (!gate::facts_of(*probe.target.host).posix_shell) return cannot_see_ports(host);
  return PortWatch{std::move(probe), id, port};
}

Result<remote::posix::Listeners> PortWatch::list(gate::Call& call,
                                                 std::optional<remote::Elevation> elevation) const {
  const auto said =
      TRY(remote::collect(probe_.access(call), {.text = remote::posix::listeners_script(port_),
                                                .elevation = std::move(elevation),
                                                .timeout = std::chrono::seconds{30}}));
  if (auto listeners = remote::posix::Listeners::parse(said.out)) return *std::move(listeners);
  if (said.outcome.end == remote::Outcome::End::exited) {
    return cannot_see_ports(probe_.target.host->name);
  }
  return fail(ErrorCode::outcome_unknown, "the list of ports broke off", "try again");
}

// The request's own elevation was approved, so only a denial stands in the way.
Result<> PortWatch::ask_to_elevate(gate::Call& call) {
  const gate::UseRemotePath processes{
      &probe_.target, {.path = "/proc", .use = policy::PathUse::list, .elevated_to = "root"}};
  may_elevate_ = call.judge(processes).verdict != policy::Verdict::deny;
  if (*may_elevate_) probe_.permit = TRY(call.preview({.effects = {processes}})).permit;
  return {};
}

Result<remote::posix::Listening> PortWatch::look(gate::Call& call) {
  const auto& host = *probe_.target.host;
  auto listeners = TRY(list(call, {}));
  const auto& footprints = call.services.resident<jobs::Footprints>();
  // Of a request that this daemon did not start, only what happens from now on can be told.
  auto known = footprints.find(id_).value_or(jobs::Footprint{.began_ms = began_ms_});
  const bool needs_elevation = listeners.hides_a_holder() && known.elevation;
  if (needs_elevation && !may_elevate_.has_value()) TRY(ask_to_elevate(call));
  if (needs_elevation && may_elevate_ == true) {
    auto elevated = list(call, TRY(elevation_by(call, host, *known.elevation)));
    may_elevate_ = elevated.has_value();
    if (elevated) listeners = *std::move(elevated);
  }
  if (!at_first_look_) at_first_look_ = listeners.sockets;
  return listeners.judge({.sessions = std::move(known.sessions),
                          .others_sessions = footprints.sessions_beside(id_, host.name),
                          .age = Duration{unix_time_ms() - known.began_ms},
                          .earlier = known.listening_before.value_or(*at_first_look_)});
}

}  // namespace sshgate::ops::requests
