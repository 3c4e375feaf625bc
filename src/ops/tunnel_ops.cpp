#include <fmt/core.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "ops/handlers.hpp"
#include "ops/hosts/changes.hpp"
#include "ops/reach/target.hpp"
#include "ops/tunnels/starting.hpp"

namespace sshgate::ops {
namespace tunnels {
namespace {

using inventory::Host;

// A single word is the tunnel's name, and leaves the host to `use`.
void shift_lone_name(gate::Call& call) {
  if (call.args.has("name") || !call.args.has("host")) return;
  if (call.settings && call.settings->inventory.host(call.args.text("host"))) return;
  call.args.set("name", json::string{call.args.text("host")});
  call.args.erase("host");
}

Result<std::string> name_given(const gate::Call& call) {
  if (call.args.has("name")) {
    return hosts::in_syntax("a tunnel's name", call.args.text("name"), inventory::as_name);
  }
  return fail(ErrorCode::invalid, "the tunnel has no name",
              fmt::format("give one after the host: `sshgate {} HOST NAME`", call.operation.name));
}

struct Named {
  const Host* host = nullptr;
  std::string name;

  [[nodiscard]] std::string title() const { return host->name + '/' + name; }
  [[nodiscard]] yaml::Path path() const { return {"hosts", host->name, "tunnels", name}; }
};

Result<Named> tunnel_named(gate::Call& call) {
  shift_lone_name(call);
  Named named;
  named.name = TRY(name_given(call));
  named.host = TRY(call.settings->inventory.host(TRY(call.target_name())));
  call.args.set("host", json::string{named.host->name});
  return named;
}

Failure not_defined(const Named& named, std::string next_step) {
  std::vector<std::string> names;
  names.reserve(named.host->tunnels.size());
  for (const auto& [name, definition] : named.host->tunnels) names.push_back(name);
  if (const auto near = closest(named.name, names)) {
    next_step = fmt::format("did you mean {}? Else {}", *near, next_step);
  }
  return fail(ErrorCode::invalid,
              fmt::format("{} has no tunnel defined as {}", named.host->name, named.name),
              std::move(next_step));
}

// The stored definition, with whatever the call gives in its place.
Result<inventory::TunnelDefinition> definition_for(const gate::Call& call, const Named& named) {
  const auto stored = named.host->tunnels.find(named.name);
  const bool is_stored = stored != named.host->tunnels.end();
  if (!is_stored && !(call.args.has("listen") && call.args.has("to"))) {
    return not_defined(named, "give --listen [BIND:]PORT and --to HOST:PORT");
  }
  auto definition = is_stored ? stored->second : inventory::TunnelDefinition{};
  if (call.args.has("kind")) definition.kind = call.args.text("kind");
  if (call.args.has("listen")) definition.listen = call.args.text("listen");
  if (call.args.has("to")) definition.to = call.args.text("to");
  if (call.args.has("description")) definition.description = call.args.text("description");
  return definition;
}

api::Answer opened(json::object listing, const tunnel::Forward& forward) {
  api::Answer answer{.text = line_of(listing) + '\n'};
  answer.fields = std::move(listing);
  if (forward.shared)
    answer.notes.emplace_back("every account on this machine can use this tunnel");
  if (!forward.listens_on_loopback()) {
    answer.notes.emplace_back(
        forward.remote
            ? "the host's whole network can use this tunnel, if its sshd has GatewayPorts "
              "on; if not, it listens on loopback only"
            : "this machine's whole network can use this tunnel");
  }
  return answer;
}

// Asking again for what is open changes nothing, and so needs no verdict.
Result<std::optional<api::Answer>> already_open(gate::Call& call, const Opening& wanted) {
  bool same = false;
  auto open = call.services.resident<OpenTunnels>().list([&](const Opening& other) {
    const bool found = other.host == wanted.host && other.name == wanted.name &&
                       other.caller.uid == call.caller.uid;
    if (found) same = other.asked == wanted.asked;
    return found;
  });
  if (open.empty()) return std::nullopt;
  if (!same) {
    return fail(ErrorCode::invalid, "that name is taken by " + line_of(open[0].as_object()),
                fmt::format("choose another, or run `sshgate tunnel stop {} {}`", wanted.host,
                            wanted.name));
  }
  auto answer = opened(std::move(open[0].as_object()), wanted.asked);
  answer.notes.emplace_back("it was open already, and keeps the end that it had");
  return answer;
}

Result<api::Answer> start(gate::Call& call) {
  const auto named = TRY(tunnel_named(call));
  const auto definition = TRY(definition_for(call, named));
  Opening opening{
      .host = named.host->name, .name = named.name, .description = definition.description};
  opening.asked = TRY(tunnel::parse_forward(definition.kind, definition.listen, definition.to));
  opening.asked = TRY(with_sharing(call, opening.asked));
  opening.lifetime = TRY(lifetime_for(call));
  if (auto answer = TRY(already_open(call, opening))) return std::move(*answer);

  auto target = TRY(resolve_target(call, *named.host));
  const auto forward = opening.asked;
  const auto effect = TRY(effect_of(opening, target));
  const auto permit = TRY(call.admit({.effects = {effect}}));
  return opened(TRY(open_tunnel(call, permit, target, std::move(opening))), forward);
}

Filter visible_on_host(const gate::Call& call) {
  return [&call, host = call.args.text("host")](const Opening& opening) {
    return is_visible_to(call.caller, opening) && (host.empty() || opening.host == host);
  };
}

api::Answer closed(json::array listings) {
  api::Answer answer;
  for (auto& item : listings) {
    item.as_object().erase("expires");
    answer.text += "closed " + line_of(item.as_object()) + '\n';
  }
  answer.fields["stopped"] = std::move(listings);
  return answer;
}

Result<api::Answer> stop(gate::Call& call) {
  shift_lone_name(call);
  const auto name = TRY(name_given(call));
  const auto wanted = [&, visible = visible_on_host(call)](const Opening& opening) {
    return visible(opening) && opening.name == name;
  };
  auto& open = call.services.resident<OpenTunnels>();
  if (!call.args.has("host") && open.list(wanted).size() > 1) {
    return fail(ErrorCode::invalid, fmt::format("several hosts have a tunnel named {}", name),
                fmt::format("name the host: `sshgate tunnel stop HOST {}`", name));
  }
  auto stopped = open.stop(wanted);
  if (!stopped.empty()) return closed(std::move(stopped));
  return fail(ErrorCode::not_found, fmt::format("no tunnel named {} is open", name),
              "see `sshgate tunnel list`; `sshgate audit ls` shows how earlier ones ended");
}

Result<api::Answer> stop_all(gate::Call& call) {
  const auto& origin = call.caller.origin;
  auto answer = closed(call.services.resident<OpenTunnels>().stop(
      [&, visible = visible_on_host(call)](const Opening& opening) {
        return visible(opening) &&
               (origin.via == api::Via::cli || opening.caller.origin.session == origin.session);
      }));
  if (answer.text.empty()) answer.notes.emplace_back("there was no tunnel to close");
  mention_open_tunnels(call, answer);
  return answer;
}

json::array definitions(const gate::Call& call) {
  json::array listings;
  if (!call.settings) return listings;
  const auto only = call.args.text("host");
  for (const Host& host : call.settings->inventory.hosts()) {
    if (!only.empty() && host.name != only) continue;
    for (const auto& [name, definition] : host.tunnels) {
      listings.push_back(json::object{{"host", host.name},
                                      {"name", name},
                                      {"kind", definition.kind},
                                      {"listen", definition.listen},
                                      {"to", definition.to},
                                      {"description", definition.description}});
    }
  }
  return listings;
}

Result<api::Answer> list(gate::Call& call) {
  auto open = call.services.resident<OpenTunnels>().list(visible_on_host(call));
  if (open.empty() && call.settings && call.args.has("host")) {
    TRY(call.settings->inventory.host(call.args.text("host")));
  }
  auto stored = definitions(call);
  api::Answer answer;
  std::vector<std::vector<std::string>> rows{
      {"HOST", "NAME", "STATE", "KIND", "LISTEN", "TO", "EXPIRES", "DESCRIPTION"}};
  for (const auto* listings : {&open, &stored}) {
    for (const auto& item : *listings) {
      const auto field = [&](std::string_view key) { return text_at(item.as_object(), key); };
      rows.push_back({field("host"), field("name"), listings == &open ? "open" : "defined",
                      field("kind"), field("listen"), field("to"), field("expires"),
                      field("description")});
      if (field("last_failure").empty()) continue;
      answer.notes.push_back(fmt::format("a connection through {}/{} failed: {}", field("host"),
                                         field("name"), field("last_failure")));
    }
  }
  answer.text = rows.size() > 1 ? format_table(rows) : "no tunnel is open or defined\n";
  answer.fields = {{"tunnels", std::move(open)}, {"definitions", std::move(stored)}};
  return answer;
}

Result<> change_definition(gate::Call& call, const Named& named, std::string description,
                           const std::function<Result<>(yaml::Editor&)>& edit) {
  const auto change = [&](const inventory::Inventory& now, yaml::Editor& editor) -> Result<> {
    TRY(now.host(named.host->name));
    return edit(editor);
  };
  TRY(hosts::try_change(call, change));
  const auto permit = TRY(hosts::admit_change(call, std::move(description)));
  return hosts::save_change(call, permit, change);
}

Result<api::Answer> define(gate::Call& call) {
  const auto named = TRY(tunnel_named(call));
  const auto definition = TRY(definition_for(call, named));
  const auto forward =
      TRY(tunnel::parse_forward(definition.kind, definition.listen, definition.to));
  json::object entry{
      {"kind", forward.kind()}, {"listen", forward.listen.text()}, {"to", forward.to.text()}};
  auto what = named.title() + ", which " + what_it_does(forward, named.host->name);
  if (!definition.description.empty()) {
    entry["description"] =
        TRY(hosts::in_syntax("the description", definition.description, inventory::as_line));
    what += " (" + printable(definition.description) + ')';
  }
  TRY(change_definition(call, named, "define the tunnel " + what,
                        [&](yaml::Editor& editor) -> Result<> {
                          for (const auto& field : entry) {
                            auto path = named.path();
                            path.emplace_back(std::string{field.key()});
                            TRY(editor.set(path, field.value()));
                          }
                          return {};
                        }));
  entry["host"] = named.host->name;
  entry["name"] = named.name;
  return api::Answer{.fields = std::move(entry), .text = "defined " + what + '\n'};
}

Result<api::Answer> forget(gate::Call& call) {
  const auto named = TRY(tunnel_named(call));
  if (!named.host->tunnels.contains(named.name)) {
    return not_defined(named, "see `sshgate tunnel list`");
  }
  TRY(change_definition(call, named, "forget the tunnel " + named.title(),
                        [&](yaml::Editor& editor) {
                          editor.remove(named.path());
                          return Result<>{};
                        }));
  return api::Answer{.fields = {{"host", named.host->name}, {"name", named.name}},
                     .text = "forgot " + named.title() + '\n'};
}

}  // namespace
}  // namespace tunnels

void bind_tunnel(Handlers& all) {
  all["tunnel start"] = tunnels::start;
  all["tunnel stop"] = tunnels::stop;
  all["tunnel stop-all"] = tunnels::stop_all;
  all["tunnel list"] = tunnels::list;
  all["tunnel define"] = tunnels::define;
  all["tunnel forget"] = tunnels::forget;
}

}  // namespace sshgate::ops
