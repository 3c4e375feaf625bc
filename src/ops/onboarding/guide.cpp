// The questions of a first run at a terminal.

#include <algorithm>

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "ops/onboarding/candidates.hpp"
#include "ops/onboarding/delegation.hpp"
#include "ops/onboarding/verbs.hpp"
#include "ops/reach/routing.hpp"
#include "ssh/login/address.hpp"
#include "ssh/trust/host_keys.hpp"

namespace sshgate::ops::onboarding {
namespace {

using Names = std::vector<std::string>;

// Shows what went wrong, if anything did.
bool went_well(gate::Call& call, const api::Answer& answer) {
  if (answer.status == api::Status::ok) return true;
  call.front.note(answer.reason + (answer.next.empty() ? "" : "; " + answer.next));
  return false;
}

// Nothing if a word is neither a number of the list nor a name in it.
std::optional<Names> picked_from(const Names& offered, std::string reply) {
  std::ranges::replace(reply, ' ', ',');
  Names picked;
  for (const auto& word : split_list(reply)) {
    if (to_lower(word) == "all") return offered;
    const auto number = parse_integer(word).value_or(0);
    const auto& name = number >= 1 && number <= std::ssize(offered) ? offered[number - 1] : word;
    if (std::ranges::count(offered, name) == 0) return std::nullopt;
    if (std::ranges::count(picked, name) == 0) picked.push_back(name);
  }
  return picked;
}

Result<Names> add_typed_host(gate::Call& call) {
  for (;;) {
    const std::string reply =
        TRY(call.front.ask_line("A server to add, as [USER@]HOST[:PORT] (Enter for none): "));
    if (trim(reply).empty()) return Names{};
    const auto address = ssh::Address::parse(trim(reply));
    if (!address) continue;
    const std::string name{
        trim(TRY(call.front.ask_line("The name that agents will use for it: ")))};
    json::object arguments{{"host", name}, {"addr", address->host}, {"user", address->user}};
    if (address->port) arguments["port"] = *address->port;
    if (went_well(call, delegate(call, "host add", std::move(arguments)))) return Names{name};
  }
}

Result<Names> add_picked_hosts(gate::Call& call) {
  const auto discovery = find_candidates(call);
  if (!discovery) went_well(call, api::answer_from(discovery.error()));
  Names offered;
  std::vector<Names> rows;
  for (const Candidate& candidate : discovery.value_or(Discovery{}).candidates) {
    if (!candidate.has_alias() || candidate.in_inventory) continue;
    offered.push_back(candidate.name);
    rows.push_back({fmt::format("{:>4}", offered.size()), candidate.name, candidate.destination});
  }
  if (offered.empty())
    return call.settings->inventory.hosts().empty() ? add_typed_host(call) : Names{};

  std::string prompt = "\nHosts in ~/.ssh/config:\n" + format_table(rows);
  std::optional<Names> picked;
  for (; !picked; prompt = "That is not in the list. ") {
    prompt += "Which may agents use? (numbers, `all`, or Enter for none): ";
    picked = picked_from(offered, TRY(call.front.ask_line(prompt)));
  }
  const json::object arguments{{"names", to_array(*picked)}, {"import", true}};
  if (picked->empty() || !went_well(call, delegate(call, "host discover", arguments)))
    return Names{};
  return *picked;
}

// The host and its jump hosts may each have a key to confirm.
Result<std::ptrdiff_t> count_unknown_keys(gate::Call& call, const std::string& name) {
  const inventory::Host& host = *TRY(call.settings->inventory.host(name));
  const auto route = TRY(reach::route_to(call, host, reach::Secrets::without));
  return std::ranges::count_if(route.hops, [](const ssh::Hop& hop) {
    const auto known = ssh::read_known_keys(hop);
    return known && known->keys.empty() && known->authorities.empty();
  });
}

bool trust_and_test(gate::Call& call, const std::string& name) {
  for (auto left = count_unknown_keys(call, name).value_or(0); left > 0; --left) {
    if (!went_well(call, delegate(call, "host trust", {{"host", name}}))) return false;
  }
  if (!went_well(call, delegate(call, "host test", {{"host", name}}))) return false;
  call.front.note(name + " works");
  return true;
}

Result<> offer_clients(gate::Call& call) {
  const std::string& home = call.services.home.directory;
  const auto listed = TRY(call.front.ask("list_clients", {{"home", home}}));
  for (const auto& item : array_at(listed.fields, "clients")) {
    const json::object& client = item.as_object();
    if (!flag_at(client, "found") || flag_at(client, "registered")) continue;
    const std::string reply = to_lower(trim(TRY(
        call.front.ask_line(fmt::format("Register with {}? [Y/n] ", text_at(client, "title"))))));
    if (!reply.empty() && reply != "y" && reply != "yes") continue;
    const auto done =
        call.front.ask("install_client", {{"home", home}, {"client", text_at(client, "name")}});
    for (const auto& step : done ? texts_at(done->fields, "steps") : Names{done.error().cause}) {
      call.front.note(step);
    }
  }
  return {};
}

}  // namespace

Result<std::string> guide_first_run(gate::Call& call) {
  const Names added = TRY(add_picked_hosts(call));
  call.settings = TRY(call.services.settings.current());
  std::string working;
  for (const auto& name : added) {
    if (call.stop().requested())
      return fail(ErrorCode::cancelled, "stopped", "see `sshgate doctor`");
    if (trust_and_test(call, name) && working.empty()) working = name;
  }
  TRY(offer_clients(call));
  return working;
}

}  // namespace sshgate::ops::onboarding
