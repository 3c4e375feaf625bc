// host test, host trust and host forget-key.

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "gate/passphrase.hpp"
#include "inventory/syntax.hpp"
#include "ops/handlers.hpp"
#include "ops/reach/host_trust.hpp"
#include "ops/reach/probe.hpp"
#include "ops/reach/routing.hpp"
#include "ops/reach/surroundings.hpp"
#include "ops/reach/target.hpp"
#include "ops/secrets/host_secrets.hpp"
#include "ssh/keys/encoding.hpp"
#include "ssh/trust/host_keys.hpp"

namespace sshgate::ops {
namespace reach {
namespace {

// A person at a terminal is asked for the passphrase only where it would make a difference.
Result<> recognise_operator(gate::Call& call, bool password_was_refused) {
  const auto& origin = call.caller.origin;
  const bool claimed = call.args.flag("operator") || origin.has_passphrase;
  const bool worth_asking = password_was_refused || !call.services.passphrase.is_set();
  if (!claimed && !(origin.has_terminal && worth_asking)) return {};
  auto proof = call.prove_operator();
  if (proof || proof.error().code != ErrorCode::pending) return proof;
  if (claimed)
    return fail(ErrorCode::denied, "--operator needs the passphrase", proof.error().next_step);
  return {};
}

void ask_codes_at_terminal(gate::Call& call, ssh::Route& route) {
  for (auto& hop : route.hops) {
    hop.credentials.ask_code = [&call, hop](const std::string& prompt) {
      Surroundings::of(call)->pin_agent(hop);
      return call.front.ask_secret(prompt);
    };
  }
}

api::Answer test_answer(const inventory::Host& host, const Findings& findings) {
  const auto& login = findings.login;
  api::Answer answer{.fields = {{"host", host.name},
                                {"os", findings.os},
                                {"shell", findings.shell},
                                {"server", printable(login.server_banner)},
                                {"login", login.login_method},
                                {"fingerprint", findings.fingerprint},
                                {"duration_ms", login.took.count()}}};
  std::vector<std::vector<std::string>> rows = {{host.name, "ok"}};
  for (const auto* key : {"os", "shell", "server", "login", "fingerprint"}) {
    if (auto value = text_at(answer.fields, key); !value.empty()) {
      rows.push_back({std::string{"  "} + key, std::move(value)});
    }
  }
  answer.text = format_table(rows);
  if (!findings.note.empty()) answer.notes.push_back(findings.note);
  return answer;
}

Result<api::Answer> test_host(gate::Call& call) {
  TRY(recognise_operator(call, false));
  auto target = TRY(resolve_target(call));
  const auto& host = *target.host;
  std::vector<std::string> refusals;
  for (const auto& hop : target.route.hops) {
    const auto& file = hop.credentials.refusal_file;
    if (os::stamp_of(file).exists) refusals.push_back(file);
  }
  TRY(recognise_operator(call, !refusals.empty()));
  const auto permit = TRY(call.admit({.effects = {gate::Probe{&target}}}));
  TRY(move_secrets_to_vault(call, permit, host));
  if (call.caller.is_operator) std::ranges::for_each(refusals, os::remove_path);
  if (call.caller.origin.has_terminal) ask_codes_at_terminal(call, target.route);

  const auto findings = TRY(probe_host(call, permit, target));
  auto answer = test_answer(host, findings);
  if (const auto recorded = record_findings(call, permit, host, findings); !recorded) {
    answer.notes.push_back("its OS and shell were not recorded: " + recorded.error().cause);
  }
  return answer;
}

Result<gate::Target> target_without_login(gate::Call& call, const inventory::Host& host) {
  auto route = TRY(route_to(call, host, Secrets::without));
  return gate::Target{.host = &host, .route = std::move(route)};
}

// Empty if the operator is to be shown the key and asked.
Result<std::string> stated_fingerprint(const gate::Call& call) {
  constexpr std::size_t kDigestBytes = 32;
  const auto argument = call.args.text("fingerprint");
  auto digest = trim(argument);
  if (digest.empty() && call.caller.is_operator && call.caller.origin.has_terminal) return "";
  if (to_lower(digest).starts_with("sha256:")) digest.remove_prefix(digest.find(':') + 1);
  if (digest.ends_with('=')) digest.remove_suffix(1);
  if (ssh::from_base64(std::string{digest} + '=').value_or("").size() != kDigestBytes) {
    return fail(ErrorCode::invalid, "--fingerprint takes SHA256: and 43 more characters",
                "on the server, `ssh-keygen -lf /etc/ssh/ssh_host_ed25519_key.pub` prints it");
  }
  return "SHA256:" + std::string{digest};
}

Result<api::Answer> trust_host(gate::Call& call) {
  const auto* host = TRY(call.settings->inventory.host(call.args.text("host")));
  const auto target = TRY(target_without_login(call, *host));
  const auto& name = target.host->name;
  const auto stated = TRY(stated_fingerprint(call));
  const auto description = fmt::format(
      "trusts {} as the key of {}{}", stated.empty() ? "what is confirmed" : stated, name,
      target.route.hops.size() > 1 ? " or of an unknown jump host before it" : "");
  const auto permit =
      TRY(call.admit({.effects = {gate::ChangeSetting{description}, gate::Probe{&target}}}));

  const auto offered = TRY(offered_key(call, permit, target.route));
  const auto fingerprint = offered.key.fingerprint();
  if (!stated.empty() && stated != fingerprint) {
    return fail(ErrorCode::host_key_refused,
                fmt::format("{}: host key: the server offers {} {}, not {}; nothing was recorded",
                            offered.hop.name, printable(offered.key.type()), fingerprint, stated),
                "compare it with the server's own key of that type");
  }
  if (stated.empty() && !offered.trusted && !TRY(confirm_key(call, offered))) {
    return fail(ErrorCode::denied, "the key was not confirmed, so nothing was recorded",
                "compare it with the server's own, then try again");
  }
  TRY(trust_key(call, permit, offered));
  api::Answer answer{
      .fields = {{"host", name}, {"fingerprint", fingerprint}, {"added", !offered.trusted}},
      .text = fmt::format("{} {} for {}\n", offered.trusted ? "already trusted" : "trusted",
                          fingerprint, offered.hop.name)};
  if (offered.hop.name != name) {
    answer.notes.push_back(fmt::format("that was a jump host; next: `sshgate host test {}`", name));
  }
  return answer;
}

// ADDRESS, ADDRESS:PORT or [ADDRESS]:PORT. It is never looked up among the hosts, which would tell
// an agent their addresses.
std::optional<inventory::Host> bare_address(const gate::Call& call) {
  const std::string given = call.args.text("host");
  if (call.settings->inventory.find(given) != nullptr) return std::nullopt;
  inventory::Host host{.name = given, .known_hosts = call.settings->inventory.known_hosts()};
  std::string_view address = given;
  if (const auto colon = address.rfind(':');
      colon != std::string_view::npos && (address.starts_with('[') || colon == address.find(':'))) {
    const auto port = parse_integer(address.substr(colon + 1)).value_or(0);
    if (port < 1 || port > UINT16_MAX) return std::nullopt;
    host.port = static_cast<std::uint16_t>(port);
    address = address.substr(0, colon);
  }
  if (address.starts_with('[') && address.ends_with(']')) {
    address = address.substr(1, address.size() - 2);
  }
  host.addr = inventory::as_address(address).value_or("");
  if (host.addr.find_first_of(".:") == std::string::npos) return std::nullopt;
  return host;
}

Result<api::Answer> forget_host_key(gate::Call& call) {
  const auto unlisted = bare_address(call);
  const auto* host =
      unlisted ? &*unlisted : TRY(call.settings->inventory.host(call.args.text("host")));
  const auto target = TRY(target_without_login(call, *host));
  const auto& hops = target.route.hops;
  const auto jump = call.args.integer("jump");
  if (jump && (*jump < 1 || *jump >= std::ssize(hops))) {
    return fail(ErrorCode::invalid, fmt::format("{} has no jump host {}", target.host->name, *jump),
                "leave --jump out for the host's own key");
  }
  const auto& hop = jump ? hops[static_cast<std::size_t>(*jump) - 1] : hops.back();
  const auto subject =
      jump ? fmt::format("jump host {} of {}", *jump, target.host->name) : hop.name;
  const auto permit =
      TRY(call.admit({.effects = {gate::ChangeSetting{"forgets the host keys of " + subject}},
                      .fingerprint = ssh::known_name_of(hop).text()}));

  std::vector<std::string> removed;
  for (const auto& key : TRY(ssh::forget_host_keys(hop))) removed.push_back(key.fingerprint());
  call.job->add_to_record("removed", to_array(removed));
  api::Answer answer{
      .fields = {{"host", target.host->name}, {"removed", to_array(removed)}},
      .text = fmt::format("forgot {} for {}\n", removed.empty() ? "no key" : join(removed, ", "),
                          subject)};
  if (removed.empty() && unlisted && !unlisted->port) {
    answer.notes.emplace_back("keys are kept by port: for another than 22, give ADDRESS:PORT");
  }
  if (!TRY(ssh::read_known_keys(hop)).keys.empty()) {
    answer.notes.emplace_back(
        "a wildcard line or the machine's own known_hosts still lists a key for it; edit that by "
        "hand");
  }
  return answer;
}

}  // namespace
}  // namespace reach

void bind_reach(Handlers& handlers) {
  handlers["host test"] = reach::test_host;
  handlers["host trust"] = reach::trust_host;
  handlers["host forget-key"] = reach::forget_host_key;
}

}  // namespace sshgate::ops
