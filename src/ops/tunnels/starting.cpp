#include "ops/tunnels/starting.hpp"

#include <fmt/core.h>

#include "base/os/tcp_owner.hpp"
#include "gate/sessions.hpp"
#include "ops/reach/target.hpp"
#include "ssh/local/local_channel.hpp"
#include "tunnel/tunnel.hpp"

namespace sshgate::ops::tunnels {
namespace {

// The client's hold on its session is a call of its own, which may be a moment behind this one.
Result<std::shared_ptr<const Stop>> end_of_client(const gate::Call& call) {
  const auto deadline = Clock::now() + std::chrono::seconds{5};
  do {
    if (auto end = call.services.sessions.end_of(call.caller.origin.session)) return end;
  } while (Clock::now() < deadline &&
           !os::wait_readable({call.stop().fd()}, Clock::now() + Duration{10}));
  return fail(ErrorCode::cancelled, "the client went while the tunnel was opening",
              "start it again");
}

}  // namespace

Result<std::optional<Duration>> lifetime_for(const gate::Call& call) {
  const auto limit = call.settings->policy.options().tunnel_lifetime;
  const auto asked = call.args.duration("for");
  if (!asked) return limit;
  if (*asked <= Duration::zero()) {
    return fail(ErrorCode::invalid, "--for must be more than zero", "give a time such as 30m");
  }
  if (limit && *asked > *limit) {
    return fail(ErrorCode::invalid,
                fmt::format("a tunnel may stay open for at most {}", format_duration(*limit)),
                "ask for less; the operator can raise limits.tunnel_lifetime in policy.yaml");
  }
  return asked;
}

Result<tunnel::Forward> with_sharing(const gate::Call& call, tunnel::Forward forward) {
  const bool asked = call.args.flag("shared");
  if (asked && forward.remote) {
    return fail(ErrorCode::invalid, "--shared is for a local tunnel",
                "leave it out: every account on the host can use a remote one");
  }
  forward.shared = forward.is_private() && (asked || !os::tells_tcp_peers());
  return forward;
}

std::string what_it_does(const tunnel::Forward& forward, const std::string& host) {
  const std::string here = "this machine";
  return fmt::format("forwards {} on {} to {} as reached from {}", forward.listen.text(),
                     forward.remote ? host : here, forward.to.text(), forward.remote ? here : host);
}

Result<gate::UseHost> effect_of(const Opening& opening, const gate::Target& target) {
  if (target.route.is_local()) return ssh::needs_a_server(target.route);
  const auto& forward = opening.asked;
  return gate::UseHost{
      .target = &target,
      .description = fmt::format(
          "tunnel {} {}, {}{}", opening.name, what_it_does(forward, opening.host),
          forward.shared ? "open to every account on this machine, " : "",
          opening.lifetime ? "for " + format_duration(*opening.lifetime) : "with no end"),
      .always_ask = !forward.is_private()};
}

Result<json::object> open_tunnel(gate::Call& call, const Permit& permit, gate::Target& target,
                                 Opening opening) {
  const auto access = TRY(access_to(call, permit, target));
  auto tunnel = TRY(tunnel::Tunnel::open(access.pool, permit, access.route, opening.asked,
                                         access.stop, access.plain_exec));
  if (opening.asked.is_private()) tunnel->reserve_for(call.caller.uid);
  if (call.caller.origin.via == api::Via::mcp) opening.client_gone = TRY(end_of_client(call));
  opening.request_id = permit.request_id();
  opening.caller = call.caller;
  auto listing =
      TRY(call.services.resident<OpenTunnels>().add(std::move(opening), std::move(tunnel)));
  call.job->add_to_record("listen", listing["listen"]);
  return listing;
}

}  // namespace sshgate::ops::tunnels
