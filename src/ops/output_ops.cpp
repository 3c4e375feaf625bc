// output: reads and searches what a request printed.

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "edit/operation.hpp"
#include "ops/handlers.hpp"
#include "ops/output/page.hpp"
#include "ops/output/recording.hpp"
#include "ops/requests/lookup.hpp"

namespace sshgate::ops {
namespace paging {
namespace {

Result<output::Query> query_of(const api::Arguments& args) {
  output::Query query;
  if (args.has("lines")) {
    const auto range = TRY(edit::parse_line_range(args.text("lines")));
    query.first_line = range.first;
    if (range.last) query.last_line = *range.last;
  }
  if (args.has("grep")) query.filter = TRY(output::LineFilter::compile(args.text("grep")));
  if (args.integer("tail").value_or(0) < 0 || args.integer("offset").value_or(0) < 0) {
    return fail(ErrorCode::invalid, "`tail` and `offset` cannot be negative", "give 0 or more");
  }
  if (const auto tail = args.integer("tail")) query.tail = *tail;
  if (args.has("offset") && (args.has("lines") || query.filter || query.tail)) {
    return fail(ErrorCode::invalid, "`offset` does not go with grep, lines or tail",
                "give one or the other");
  }
  return query;
}

Result<std::vector<std::string>> hosts_with_output(gate::Call& call) {
  auto hosts = output_store(call.services).hosts(call.caller.uid, call.args.text("id"));
  const auto wanted = call.args.text("host");
  if (wanted.empty() || hosts.empty()) {
    if (hosts.size() < 2 || !call.args.has("offset")) return hosts;
    return fail(ErrorCode::invalid, "an offset is into one host's output", "give `host`");
  }
  if (std::ranges::find(hosts, wanted) != hosts.end()) return std::vector{wanted};
  return fail(ErrorCode::invalid, "this request has no output from " + quote(wanted),
              "it has some from " + quote(join(hosts, ", ")));
}

// Whether the answer that a request gave shows that it printed something.
bool had_output(const json::object& fields) {
  const auto any_in = [&](std::string_view key) {
    return std::ranges::any_of(array_at(fields, key), [](const json::value& part) {
      return part.is_object() && had_output(part.get_object());
    });
  };
  return !text_at(fields, "stdout").empty() || !text_at(fields, "stderr").empty() ||
         any_in("results") || any_in("steps");
}

// Returns whether any host has this stream.
Result<bool> fill_page(gate::Call& call, OutputPage& page, Stream stream,
                       const output::Query& query, const std::vector<std::string>& hosts,
                       api::Answer& answer) {
  const auto& args = call.args;
  const bool by_bytes = hosts.size() == 1 && !args.has("lines") && !query.filter && !query.tail;
  bool found = false;
  for (const auto& host : hosts) {
    const auto stored =
        output_store(call.services).find({call.caller.uid, args.text("id"), host}, stream);
    if (!stored) continue;
    found = true;
    TRY(by_bytes ? page.add_bytes(*stored, args.integer("offset").value_or(0))
                 : page.add_lines(*stored, query, hosts.size() > 1 ? host + ": " : ""));
    if (stored->gone_bytes == 0) continue;
    answer.fields["truncated"] = true;
    answer.altered = answer.altered || (by_bytes && stream == Stream::out);
    answer.notes.push_back(fmt::format(
        "{} of {}'s output is gone, as there was too much to keep; kept are its first {}, and all "
        "from within line {}",
        format_size(stored->gone_bytes), host, format_size(stored->head_bytes),
        stored->lines_before_tail + 1));
  }
  return found;
}

Result<api::Answer> read_output(gate::Call& call) {
  const auto query = TRY(query_of(call.args));
  auto request = requests::answer_of(TRY(requests::find(call)));
  if (request.status == api::Status::pending || request.status == api::Status::denied) {
    return request;
  }
  const auto hosts = TRY(hosts_with_output(call));
  const auto only = call.args.text("stream");
  api::Answer answer{.id = request.id};
  json::object record{{"request", request.id}};
  bool found = false;
  for (const Stream stream : {Stream::out, Stream::err}) {
    const std::string name = stream == Stream::out ? "stdout" : "stderr";
    OutputPage page{call, stream};
    if (only.empty() || only == name) {
      found = TRY(fill_page(call, page, stream, query, hosts, answer)) || found;
    }
    record[name + "_sha256"] = page.finish(answer);
  }
  if (call.stop().requested()) return fail(ErrorCode::cancelled, "the reading was stopped", {});
  if (!found && (hosts.empty() || only.empty()) && had_output(request.fields)) {
    return fail(ErrorCode::not_found,
                "this output is gone: it is kept for 3 days, and 1 GiB in all",
                "`sshgate wait " + request.id + "` still shows its head and tail");
  }
  if (answer.text.empty() && answer.error_text.empty() && integer_at(answer.fields, "lines") == 0) {
    answer.notes.emplace_back(found ? "no line matches" : "there is no output");
  }
  if (request.status == api::Status::running) answer.notes.emplace_back("it is still running");
  if (request.status == api::Status::unknown) answer.notes.push_back(request.reason);
  if (const auto recorded = call.record("output", std::move(record)); !recorded) {
    answer.notes.push_back("not in the audit log: " + recorded.error().cause);
  }
  return answer;
}

}  // namespace
}  // namespace paging

void bind_output(Handlers& handlers) { handlers["output"] = paging::read_output; }

}  // namespace sshgate::ops
