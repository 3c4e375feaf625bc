// mcp, install and uninstall.

#include <fmt/core.h>

#include "base/id.hpp"
#include "base/text.hpp"
#include "front/cli/local.hpp"
#include "front/install/installer.hpp"
#include "front/mcp/server.hpp"

namespace sshgate::cli {
namespace agent_clients {
namespace {

using install::Installer;

Result<api::Answer> serve(const LocalCall& call) {
  api::Origin origin{.via = api::Via::mcp,
                     .session = call.origin.session_named ? call.origin.session : new_id("s"),
                     .session_named = true,
                     .directory = call.origin.directory,
                     .user_home = call.origin.user_home,
                     .agent_socket = call.origin.agent_socket};
  mcp::serve({call.home, std::move(origin)});
}

api::Answer list(const Installer& installer) {
  api::Answer answer{.fields = {{"clients", installer.describe()}},
                     .notes = {"`sshgate install CLIENT` registers with one, `sshgate install all` "
                               "with all that are found"}};
  std::vector<std::vector<std::string>> rows = {{"CLIENT", "STATE", "SETTINGS"}};
  for (const auto& described : array_at(answer.fields, "clients")) {
    const auto& client = described.get_object();
    const char* state = flag_at(client, "found") ? "found" : "-";
    rows.push_back({text_at(client, "name"), flag_at(client, "registered") ? "registered" : state,
                    text_at(client, "config")});
  }
  answer.text = format_table(rows);
  return answer;
}

std::vector<const install::Client*> chosen(const Installer& installer, const LocalCall& call) {
  if (const auto* client = installer.client_named(call.args.text("client"))) return {client};
  std::vector<const install::Client*> found;
  for (const auto& client : installer.clients()) {
    if (Installer::is_found(client)) found.push_back(&client);
  }
  return found;
}

// One client's failure does not keep the others from their turn.
Result<api::Answer> change_each(const Installer& installer, const LocalCall& call,
                                decltype(&Installer::install) change, std::string_view done) {
  const auto clients = chosen(installer, call);
  if (clients.empty()) {
    return fail(ErrorCode::not_found, "no agent client was found",
                "name one: see `sshgate install`");
  }
  const bool dry_run = call.args.flag("dry_run");
  api::Answer answer{.fields = {{"dry_run", dry_run}}};
  json::array results;
  for (const auto* client : clients) {
    const auto steps =
        (installer.*change)(*client, dry_run ? install::Rehearsal::yes : install::Rehearsal::no);
    if (!steps) {
      answer.status = api::Status::failed;
      answer.reason += (answer.reason.empty() ? "" : "; ") + steps.error().cause;
      answer.next = steps.error().next_step;
      continue;
    }
    results.push_back(json::object{{"name", client->name}, {"steps", to_array(*steps)}});
    const std::string_view outcome = dry_run ? "would" : done;
    answer.text +=
        fmt::format("{}: {}\n", client->title, steps->empty() ? "nothing to change" : outcome);
    for (const auto& step : *steps) answer.text += "  " + step + '\n';
  }
  answer.fields["clients"] = std::move(results);
  return answer;
}

Result<api::Answer> add(const LocalCall& call) {
  const auto installer = TRY(Installer::for_user(call.origin.user_home, call.home));
  if (call.args.flag("print")) {
    const auto* client = installer.client_named(call.args.text("client"));
    if (client == nullptr && call.args.has("client")) {
      return fail(ErrorCode::invalid, "--print is for one client", "name it");
    }
    // Cursor's is the shape that most other clients read.
    const auto entry = installer.entry_text(client ? *client : *installer.client_named("cursor"));
    api::Answer answer{.fields = {{"entry", entry}}, .text = entry};
    if (client != nullptr) answer.notes.push_back("this belongs in " + client->config);
    return answer;
  }
  if (!call.args.has("client")) return list(installer);
  return change_each(installer, call, &Installer::install, "registered; restart it");
}

Result<api::Answer> remove(const LocalCall& call) {
  const auto installer = TRY(Installer::for_user(call.origin.user_home, call.home));
  return change_each(installer, call, &Installer::uninstall, "removed");
}

}  // namespace
}  // namespace agent_clients

void bind_clients(LocalHandlers& handlers) {
  handlers["mcp"] = agent_clients::serve;
  handlers["install"] = agent_clients::add;
  handlers["uninstall"] = agent_clients::remove;
}

}  // namespace sshgate::cli
