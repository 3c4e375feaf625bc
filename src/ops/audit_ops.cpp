// audit ls, show, verify, repair and export.

#include <fmt/core.h>

#include "audit/history.hpp"
#include "audit/log.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "ops/handlers.hpp"

namespace sshgate::ops {
namespace auditing {
namespace {

constexpr std::int64_t kMostListed = 10'000;
constexpr std::size_t kLongestJsonExport = std::size_t{8} << 20U;
constexpr std::size_t kExportBlockBytes = std::size_t{64} << 10U;

audit::Filter filter_of(const api::Arguments& args) {
  const auto since = args.duration("since");
  return {.host = args.text("host"),
          .session = args.text("session"),
          .status = to_lower(args.text("status")),
          .since = since ? format_time(unix_time_ms() - since->count()) : ""};
}

std::vector<std::string> row_of(const json::object& request) {
  const auto hosts = texts_at(request, "hosts");
  const auto exit_code = integer_at(request, "exit_code").value_or(0);
  auto status = text_at(request, request.contains("status") ? "status" : "event");
  if (exit_code != 0) status += fmt::format(" ({})", exit_code);
  const auto text = text_at(request, request.contains("text") ? "text" : "request");
  const auto quoted = quote(text);
  return {text_at(request, "time"),
          text_at(request, "id"),
          status,
          hosts.size() > 3 ? fmt::format("{} hosts", hosts.size()) : join(hosts, ","),
          text_at(request, "operation"),
          text.size() + 2 <= quoted.size() ? text : quoted};
}

Result<api::Answer> list(gate::Call& call) {
  const auto limit = call.args.integer("limit").value_or(50);
  if (limit < 1 || limit > kMostListed) {
    return fail(ErrorCode::invalid, "--limit must be from 1 to 10000",
                "`sshgate audit export` prints all records");
  }
  const auto log = TRY(call.services.audit.view());
  const auto requests = TRY(
      audit::latest_requests(log.range(), filter_of(call.args), static_cast<std::size_t>(limit)));
  std::vector<std::vector<std::string>> rows = {{"TIME", "ID", "STATUS", "HOST", "VERB", "WHAT"}};
  for (const auto& request : requests) rows.push_back(row_of(request));
  api::Answer answer{.text = requests.empty() ? "there are no such records\n" : format_table(rows)};
  answer.fields["requests"] = json::array(requests.begin(), requests.end());
  return answer;
}

Result<api::Answer> show(gate::Call& call) {
  const auto id = call.args.text("id");
  const auto log = TRY(call.services.audit.view());
  const auto records = TRY(audit::records_of(log.range(), id));
  if (records.empty()) {
    return fail(ErrorCode::invalid, "the audit log has no request " + quote(id),
                "`sshgate audit ls` lists the latest");
  }
  api::Answer answer;
  for (const auto& record : records) {
    std::vector<std::vector<std::string>> rows;
    for (const auto& [key, value] : record) {
      if (key == "v" || key == "prev" || key == "id") continue;
      rows.push_back({key, value.is_string() ? std::string{value.get_string()} : to_json(value)});
    }
    answer.text += (answer.text.empty() ? "" : "\n") + format_table(rows);
  }
  answer.fields["records"] = json::array(records.begin(), records.end());
  return answer;
}

Result<api::Answer> verify(gate::Call& call) {
  const auto log = TRY(call.services.audit.view());
  const auto [intact, found] = TRY(audit::verify_chain(log.range(), log.head));
  api::Answer answer{.fields = {{"intact", !found}, {"records", intact.sequence}}};
  if (!found) {
    answer.fields["hash"] = intact.hash;
    answer.text = fmt::format("the audit log is intact: {} records, ending in {}\n",
                              intact.sequence, intact.hash);
    return answer;
  }
  answer.status = api::Status::failed;
  answer.fields["problem"] = audit::name_of(found->kind);
  answer.fields["seq"] = found->sequence;
  answer.reason = found->description;
  answer.next = fmt::format(
      "find out why; `sshgate audit repair --truncate-broken` then backs the "
      "log up and keeps its first {} records",
      intact.sequence);
  return answer;
}

Result<api::Answer> repair(gate::Call& call) {
  auto verified = TRY(verify(call));
  if (verified.status == api::Status::ok || !call.args.flag("truncate_broken")) return verified;
  TRY(call.admit({.effects = {gate::ChangeSetting{"cut the audit log at its first break"}}}));
  const auto done = TRY(call.services.audit.truncate_broken());
  if (!done) return verify(call);
  return api::Answer{
      .fields = {{"backup", done->backup},
                 {"records", done->kept_records},
                 {"removed_bytes", done->removed_bytes}},
      .text = fmt::format("{}\nkept {} records and removed {}; the whole log is in {}\n",
                          done->mended.description, done->kept_records,
                          format_size(done->removed_bytes), printable(done->backup))};
}

Result<api::Answer> export_records(gate::Call& call) {
  const auto log = TRY(call.services.audit.view());
  const auto filter = filter_of(call.args);
  const bool filtered = !call.args.values().empty();
  const bool streams = call.caller.origin.streams;
  std::string lines;
  TRY(os::for_each_line(log.range(), audit::kLongestRecord, [&](std::string_view line) {
    if (!filtered || filter.passes(parse_json_object(line).value_or(json::object{}))) lines += line;
    if (streams && lines.size() > kExportBlockBytes) {
      call.front.write(Stream::out, std::exchange(lines, {}), kNoDeadline);
    }
    return !call.stop().requested() && (streams || lines.size() <= kLongestJsonExport);
  }));
  if (call.stop().requested()) return fail(ErrorCode::cancelled, "the export was stopped", {});
  if (streams) return api::Answer{.text = lines};
  if (lines.size() > kLongestJsonExport) {
    return fail(ErrorCode::invalid, "that is over 8 MiB, too much for one JSON object",
                "leave --json out to get one object a line, or narrow it with --since");
  }
  api::Answer answer;
  auto& records = answer.fields["records"].emplace_array();
  for (const auto line : split(lines, '\n')) {
    if (!line.empty()) records.push_back(parse_json(line).value_or(json::value(line)));
  }
  return answer;
}

}  // namespace
}  // namespace auditing

void bind_audit(Handlers& handlers) {
  handlers["audit ls"] = auditing::list;
  handlers["audit show"] = auditing::show;
  handlers["audit verify"] = auditing::verify;
  handlers["audit repair"] = auditing::repair;
  handlers["audit export"] = auditing::export_records;
}

}  // namespace sshgate::ops
