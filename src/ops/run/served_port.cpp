#include "ops/run/served_port.hpp"

#include <fmt/core.h>

#include "ops/tunnels/starting.hpp"

namespace sshgate::ops::run {

Result<std::optional<ServedPort>> ServedPort::prepare(const gate::Call& call, fleet::Fleet& fleet,
                                                      gate::Intent& intent) {
  const auto port = call.args.integer("tunnel");
  if (!port || *port == 0) return std::nullopt;
  if (!fleet.single) {
    return fail(ErrorCode::invalid, "--tunnel leads to one host", "name one host");
  }
  auto& target = *fleet.members.front().target;
  tunnels::Opening opening{.host = target.host->name, .name = fmt::format("port-{}", *port)};
  opening.asked = TRY(tunnel::parse_forward("local", "0", fmt::format("localhost:{}", *port)));
  opening.asked = TRY(tunnels::with_sharing(call, opening.asked));
  opening.lifetime = TRY(tunnels::lifetime_for(call));
  intent.effects.emplace_back(TRY(tunnels::effect_of(opening, target)));
  return ServedPort{std::move(opening), target};
}

Result<> ServedPort::open(gate::Call& call, const Permit& permit) {
  // A server that is started again keeps the tunnel, and so the local port, that it had.
  auto earlier = call.services.resident<tunnels::OpenTunnels>().list([&](const auto& other) {
    return other.host == opening_.host && other.name == opening_.name &&
           other.asked == opening_.asked && other.caller.uid == call.caller.uid;
  });
  listing_ = earlier.empty() ? TRY(tunnels::open_tunnel(call, permit, *target_, opening_))
                             : std::move(earlier.front().as_object());
  const std::string note = "open tunnel " + tunnels::line_of(listing_);
  call.job->mention("tunnel", listing_, note);
  if (call.caller.origin.streams) call.front.note(note);
  return {};
}

void ServedPort::finish(gate::Call& call, Result<api::Answer>& answer) const {
  if (answer && (answer->status == api::Status::ok || answer->status == api::Status::running)) {
    answer->fields["tunnel"] = listing_;
    if (!call.caller.origin.streams) {
      answer->notes.push_back("open tunnel " + tunnels::line_of(listing_));
    }
    return;
  }
  call.services.resident<tunnels::OpenTunnels>().stop(
      [id = call.job->id()](const tunnels::Opening& opening) { return opening.request_id == id; });
}

}  // namespace sshgate::ops::run
