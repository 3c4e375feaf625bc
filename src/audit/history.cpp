#include "audit/history.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "audit/chain.hpp"
#include "base/text.hpp"

namespace sshgate::audit {
namespace {

// Takes records newest first, and gives each request once, at its opening record.
class RequestFolder {
 public:
  std::optional<json::object> take(json::object record) {
    const auto id = text_at(record, "id");
    const auto event = text_at(record, "event");
    if (event == "preview" || listed_.contains(id)) return std::nullopt;
    if (!record.contains("verdict")) {
      // Outcomes and decisions name `hosts`; a step's or one host's record names `host`.
      if (record.contains("hosts"))
        outcomes_.try_emplace(id, std::move(record));
      else if (!record.contains("host"))
        return record;
      return std::nullopt;
    }
    record.emplace("status", event == "intent" ? "started" : event);
    if (const auto found = outcomes_.extract(id)) {
      const json::object& outcome = found.mapped();
      record["status"] = text_at(outcome, outcome.contains("status") ? "status" : "event");
      for (const char* key : {"exit_code", "duration_ms", "reason"}) {
        if (const auto* value = outcome.if_contains(key)) record[key] = *value;
      }
    }
    if (event != "intent" || flag_at(record, "approved")) listed_.insert(id);
    return record;
  }

 private:
  std::map<std::string, json::object> outcomes_;
  std::set<std::string> listed_;  // Those that may have earlier records.
};

}  // namespace

bool Filter::passes(const json::object& record) const {
  const auto hosts = texts_at(record, "hosts");
  return (host.empty() || text_at(record, "host") == host ||
          std::ranges::find(hosts, host) != hosts.end()) &&
         (session.empty() || text_at(record, "session") == session) &&
         (status.empty() || text_at(record, "status") == status) &&
         text_at(record, "time") >= since;
}

Result<std::vector<json::object>> latest_requests(const os::FileRange& log, const Filter& filter,
                                                  std::size_t limit) {
  std::vector<json::object> requests;
  RequestFolder folder;
  TRY(os::for_each_line_backwards(log, kLongestRecord, [&](std::string_view line) {
    auto record = parse_json_object(line);
    if (!record) return true;
    if (text_at(*record, "time") < filter.since) return false;
    if (auto request = folder.take(*std::move(record)); request && filter.passes(*request)) {
      requests.push_back(*std::move(request));
    }
    return requests.size() < limit;
  }));
  std::ranges::reverse(requests);
  return requests;
}

Result<std::vector<json::object>> records_of(const os::FileRange& log, const std::string& id) {
  std::vector<json::object> records;
  TRY(os::for_each_line(log, kLongestRecord, [&](std::string_view line) {
    if (!contains(line, id)) return true;
    auto record = parse_json_object(line);
    if (record && (text_at(*record, "id") == id || text_at(*record, "request") == id)) {
      records.push_back(*std::move(record));
    }
    return true;
  }));
  return records;
}

}  // namespace sshgate::audit
