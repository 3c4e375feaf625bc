#include <algorithm>

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "gate/passphrase.hpp"
#include "inventory/syntax.hpp"
#include "ops/handlers.hpp"
#include "ops/hosts/changes.hpp"
#include "ops/secrets/entry.hpp"
#include "ops/secrets/host_secrets.hpp"

namespace sshgate::ops {
namespace secrets {
namespace {

using hosts::admit_change;
using vault::Kind;
using vault::Protection;

api::Answer done_to(const vault::Label& label, std::string_view verb) {
  return {.fields = {{"name", label.name}, {"kind", vault::name_of(label.kind)}},
          .text = fmt::format("{} {}\n", verb, title_of(label.kind, label.name))};
}

Result<vault::Label> label_to_set(const gate::Call& call) {
  const inventory::Inventory& inventory = call.settings->inventory;
  vault::Label label{.name = call.args.text("name"),
                     .scope = split_list(join(call.args.texts("hosts"), ","))};
  const auto stored = TRY(call.services.vault.labels());
  const auto earlier = std::ranges::find_if(stored, [&](const vault::Label& old) {
    return old.kind == Kind::named && old.name == label.name;
  });
  const bool seems_named =
      !label.scope.empty() || (earlier != stored.end() && inventory.find(label.name) == nullptr);
  label.kind = vault::kind_named(call.args.text("kind"))
                   .value_or(seems_named ? Kind::named : Kind::login_password);
  if (label.kind != Kind::named) {
    if (!label.scope.empty()) {
      return fail(ErrorCode::invalid, "a host's own passwords cannot be given to commands",
                  "leave out --hosts, or --kind");
    }
    if (auto host = inventory.host(label.name); !host) {
      host.error().next_step += " (a secret for `run --secret` needs --hosts)";
      return fail(host.error());
    }
    return label;
  }
  TRY(hosts::in_syntax("a secret's name", label.name, inventory::as_name));
  if (label.scope.empty() && earlier != stored.end()) return *earlier;
  if (label.scope.empty()) {
    return fail(ErrorCode::invalid, "a named secret needs the hosts on which it may be used",
                "add --hosts with hosts, groups or tag:NAME");
  }
  TRY(inventory.select(join(label.scope, ",")));
  return label;
}

Result<api::Answer> set_secret(gate::Call& call) {
  const vault::Label label = TRY(label_to_set(call));
  TRY(call.services.vault.check_writable());
  const std::string value = TRY(take_secret(call, label.kind, label.name));
  const std::string scope = label.scope.empty() ? "" : " for use on " + join(label.scope, ", ");
  const auto permit = TRY(admit_change(call, "sets " + title_of(label.kind, label.name) + scope));
  if (label.kind == Kind::named) {
    TRY(call.services.vault.set(permit, {{label, value}}));
  } else {
    TRY(replace_host_secret(call, permit, label.name, label.kind, value));
    hosts::retire_connections(call, label.name);
  }
  return done_to(label, "stored");
}

Result<api::Answer> remove_secret(gate::Call& call) {
  const std::string name = call.args.text("name");
  const auto kind = vault::kind_named(call.args.text("kind"));
  auto matches = TRY(call.services.vault.labels());
  std::erase_if(matches, [&](const vault::Label& label) {
    return label.name != name || label.kind != kind.value_or(label.kind);
  });
  if (matches.size() != 1) {
    std::vector<std::string> kinds;
    kinds.reserve(matches.size());
    for (const auto& label : matches) kinds.emplace_back(vault::name_of(label.kind));
    return fail(ErrorCode::invalid,
                fmt::format("the vault has {} for {}",
                            kinds.empty() ? "no such secret" : "several secrets", quote(name)),
                kinds.empty() ? "`sshgate secret ls` shows what it holds"
                              : "choose with --kind " + join(kinds, "|"));
  }
  const vault::Label& label = matches.front();
  TRY(call.services.vault.check_writable());
  const auto permit = TRY(admit_change(call, "removes " + title_of(label.kind, name)));
  TRY(call.services.vault.remove(permit, label.kind, name));
  if (label.kind != Kind::named) hosts::retire_connections(call, name);
  return done_to(label, "removed");
}

Result<api::Answer> vault_state(const gate::Call& call) {
  const Protection protection = TRY(call.services.vault.protection());
  const bool sealed = protection != Protection::key_file;
  const bool locked = protection == Protection::locked;
  return api::Answer{.fields = {{"sealed", sealed}, {"locked", locked}},
                     .text = !sealed  ? "the vault is encrypted with a key file\n"
                             : locked ? "the vault is sealed, and locked\n"
                                      : "the vault is sealed, and open until the daemon stops\n"};
}

Result<api::Answer> list_secrets(gate::Call& call) {
  auto answer = TRY(vault_state(call));
  json::array listed;
  std::vector<std::vector<std::string>> rows = {{"NAME", "KIND", "HOSTS"}};
  for (const vault::Label& label : TRY(call.services.vault.labels())) {
    const std::string kind{vault::name_of(label.kind)};
    listed.push_back(
        json::object{{"name", label.name}, {"kind", kind}, {"hosts", to_array(label.scope)}});
    rows.push_back({label.name, kind, join(label.scope, ",")});
  }
  if (flag_at(answer.fields, "sealed")) answer.notes.emplace_back(trim(answer.text));
  if (listed.empty()) answer.notes.emplace_back("the vault is empty");
  answer.text = listed.empty() ? "" : format_table(rows);
  answer.fields["secrets"] = std::move(listed);
  return answer;
}

Result<api::Answer> seal_vault(gate::Call& call) {
  if (TRY(call.services.vault.protection()) != Protection::key_file) return vault_state(call);
  if (!call.services.passphrase.is_set()) {
    return fail(ErrorCode::invalid, "there is no passphrase to seal the vault with",
                "set one with `sshgate passphrase set`");
  }
  const std::string passphrase = TRY(call.front.ask_passphrase("Passphrase to seal with: "));
  TRY(call.services.passphrase.verify(passphrase));
  const auto permit = TRY(admit_change(call, "seals the vault with the passphrase"));
  TRY(call.services.vault.seal(permit, passphrase));
  return vault_state(call);
}

Result<api::Answer> unseal_vault(gate::Call& call) {
  const auto permit = TRY(admit_change(call, "encrypts the vault with a key file"));
  TRY(unlock_if_locked(call));
  TRY(call.services.vault.unseal(permit));
  return vault_state(call);
}

Result<api::Answer> unlock_vault(gate::Call& call) {
  TRY(admit_change(call, "unlocks the vault"));
  TRY(unlock_if_locked(call));
  return vault_state(call);
}

Result<api::Answer> lock_vault(gate::Call& call) {
  if (TRY(call.services.vault.protection()) == Protection::key_file) {
    return fail(ErrorCode::invalid, "a vault with a key file cannot be locked",
                "seal it first with `sshgate secret seal`");
  }
  TRY(admit_change(call, "locks the vault"));
  call.services.vault.lock();
  for (const vault::Label& label : TRY(call.services.vault.labels())) {
    if (label.kind != Kind::named) hosts::retire_connections(call, label.name);
  }
  return vault_state(call);
}

}  // namespace
}  // namespace secrets

void bind_secret(Handlers& handlers) {
  handlers["secret set"] = secrets::set_secret;
  handlers["secret ls"] = secrets::list_secrets;
  handlers["secret rm"] = secrets::remove_secret;
  handlers["secret seal"] = secrets::seal_vault;
  handlers["secret unseal"] = secrets::unseal_vault;
  handlers["secret unlock"] = secrets::unlock_vault;
  handlers["secret lock"] = secrets::lock_vault;
}

}  // namespace sshgate::ops
