// Things that only the caller has: its terminal, its environment and its view of local files.

#include <fcntl.h>

#include "base/os/file.hpp"
#include "base/os/links.hpp"
#include "base/os/process.hpp"
#include "base/os/terminal.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "front/client/errands.hpp"

namespace sshgate::client {
namespace caller_errands {
namespace {

ErrandReply text_reply(std::string_view text) { return {.fields = {{"text", text}}}; }

template <os::Echo kEcho>
Result<ErrandReply> prompt(ErrandContext& context, const json::object& question) {
  if (!context.origin.has_terminal) {
    return fail(ErrorCode::invalid, "there is no terminal to ask on",
                "run the command at a terminal");
  }
  return os::prompt_line(printable_lines(text_at(question, "prompt")), kEcho).map(text_reply);
}

Result<ErrandReply> passphrase(ErrandContext& context, const json::object& question) {
  // For this call alone: the file may be a pipe, which reads once, and nobody should type it twice.
  auto& remembered = context.state["passphrase"];
  if (!remembered.has_value() && context.passphrase_file.empty()) {
    remembered = text_at(TRY(prompt<os::Echo::off>(context, question)).fields, "text");
  }
  if (!remembered.has_value()) {
    const auto bytes = os::read_file(context.passphrase_file, 4096);
    if (!bytes) return fail(ErrorCode::invalid, bytes.error().cause, bytes.error().next_step);
    const std::string text = normalise_text_file(*bytes);
    remembered = text.substr(0, text.find('\n'));
  }
  return text_reply(std::any_cast<std::string&>(remembered));
}

Result<ErrandReply> variable(ErrandContext& /*context*/, const json::object& question) {
  const std::string name = text_at(question, "name");
  if (const auto value = os::environment_variable(name)) return text_reply(*value);
  return fail(ErrorCode::not_found, "$" + printable(name) + " is not set for the caller",
              "export it, or add it to the MCP server's environment");
}

Result<ErrandReply> resolve(ErrandContext& context, const json::object& question) {
  return os::resolve_links(os::absolute_path(text_at(question, "path"), context.origin.directory,
                                             context.origin.user_home))
      .map(text_reply);
}

Result<ErrandReply> open(ErrandContext& /*context*/, const json::object& question) {
  ErrandReply reply;
  reply.descriptors.push_back(TRY(os::open_resolved(text_at(question, "path"), O_RDONLY)));
  return reply;
}

}  // namespace
}  // namespace caller_errands

void add_caller_errands(Errands& errands) {
  errands["line"] = caller_errands::prompt<os::Echo::on>;
  errands["secret"] = caller_errands::prompt<os::Echo::off>;
  errands["passphrase"] = caller_errands::passphrase;
  errands["environment_variable"] = caller_errands::variable;
  errands["resolve_path"] = caller_errands::resolve;
  errands["open_for_reading"] = caller_errands::open;
}

}  // namespace sshgate::client
