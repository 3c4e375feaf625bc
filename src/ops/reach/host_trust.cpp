#include "ops/reach/host_trust.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "ssh/pool.hpp"
#include "ssh/trust/host_keys.hpp"

namespace sshgate::ops::reach {

Result<OfferedKey> offered_key(gate::Call& call, const Permit& permit, ssh::Route route) {
  auto line = call.services.pool.fetch_host_key(permit, route, call.stop());
  while (!line && line.error().code == ErrorCode::host_key_unknown && route.hops.size() > 1) {
    route.hops.pop_back();
    line = call.services.pool.fetch_host_key(permit, route, call.stop());
  }
  if (!line) return fail(line.error());
  OfferedKey offered{route.hops.back(), ssh::PublicKey::parse(*line).value_or(ssh::PublicKey{})};
  const auto known = TRY(ssh::read_known_keys(offered.hop));
  const auto checked = ssh::check_host_key(offered.hop, known, offered.key);
  if (!checked && checked.error().code != ErrorCode::host_key_unknown) return fail(checked.error());
  offered.trusted = checked.has_value();
  return offered;
}

Result<bool> confirm_key(gate::Call& call, const OfferedKey& offered) {
  const auto reply = TRY(call.front.ask_line(
      fmt::format("{} ({}) offers {} {}\nIs that the server's own key? [y/N] ", offered.hop.name,
                  printable(ssh::known_name_of(offered.hop).text()), printable(offered.key.type()),
                  offered.key.fingerprint())));
  const auto word = to_lower(trim(reply));
  return word == "y" || word == "yes";
}

Result<> trust_key(gate::Call& call, const Permit& /*permit*/, const OfferedKey& offered) {
  if (offered.trusted) return {};
  TRY(call.record("trust host key", {{"host", offered.hop.entry_name()},
                                     {"known_as", ssh::known_name_of(offered.hop).text()},
                                     {"fingerprint", offered.key.fingerprint()}}));
  TRY(ssh::record_host_key(offered.hop, offered.key));
  return {};
}

}  // namespace sshgate::ops::reach
