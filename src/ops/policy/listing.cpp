#include "ops/policy/listing.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/utf8.hpp"

namespace sshgate::ops::policies {
namespace {

using Rows = std::vector<std::vector<std::string>>;

json::array documents_of(const std::vector<policy::Rule>& rules) {
  json::array documents;
  for (const policy::Rule& rule : rules) documents.push_back(policy::to_document(rule));
  return documents;
}

std::string or_dash(const std::string& text) { return text.empty() ? "-" : text; }

std::string match_of(const policy::Rule& rule) {
  if (rule.path.empty()) return rule.cmd_regex;
  return fmt::format("path {} ({}{})", rule.path, rule.access.empty() ? "read, write" : rule.access,
                     rule.sudo ? ", sudo" : "");
}

std::string table_or(const Rows& rows, std::string_view none) {
  return rows.size() > 1 ? format_table(rows) : std::string{none};
}

}  // namespace

api::Answer list_rules(const std::vector<policy::Rule>& rules) {
  Rows rows = {{"#", "NAME", "PRIORITY", "ACTION", "FROM GROUP", "MATCH"}};
  for (const policy::Rule& rule : rules) {
    rows.push_back({std::to_string(rows.size() - 1), or_dash(rule.name),
                    std::to_string(rule.priority), std::string{name_of(rule.action)},
                    or_dash(rule.group), match_of(rule)});
  }
  return {.fields = {{"rules", documents_of(rules)}}, .text = table_or(rows, "no rules\n")};
}

api::Answer list_groups(const policy::RuleBook& book) {
  json::array listed;
  Rows rows = {{"GROUP", "RULES", "STAMPED ONTO"}};
  for (const policy::RuleGroup& group : book.groups) {
    std::vector<std::string> keys;
    for (const policy::Override& entry : book.overrides) {
      if (std::ranges::count(entry.rules, group.name, &policy::Rule::group) > 0)
        keys.push_back(entry.key);
    }
    listed.push_back(json::object{{"name", group.name},
                                  {"rules", documents_of(group.rules)},
                                  {"stamped_onto", to_array(keys)}});
    rows.push_back({group.name, std::to_string(group.rules.size()), or_dash(join(keys, ", "))});
  }
  return {.fields = {{"groups", std::move(listed)}}, .text = table_or(rows, "no rule groups\n")};
}

api::Answer list_overrides(const policy::RuleBook& book) {
  json::array listed;
  Rows rows = {{"FOR", "MODE", "RULES", "GUARDS THAT ASK"}};
  for (const policy::Override& entry : book.overrides) {
    const std::string mode{entry.mode ? name_of(*entry.mode) : ""};
    json::object fields{{"for", entry.key},
                        {"rules", documents_of(entry.rules)},
                        {"lowered_guards", to_array(entry.lowered_guards)}};
    if (entry.mode) fields["mode"] = mode;
    listed.push_back(std::move(fields));
    rows.push_back({entry.key, or_dash(mode), std::to_string(entry.rules.size()),
                    or_dash(join(entry.lowered_guards, ", "))});
  }
  return {.fields = {{"hosts", std::move(listed)}},
          .text = table_or(rows, "no host has a policy of its own\n")};
}

api::Answer list_everything(const policy::RuleBook& book) {
  api::Answer answer{.fields = {{"mode", name_of(book.mode)}}};
  for (const api::Answer& part :
       {list_rules(book.rules), list_overrides(book), list_groups(book)}) {
    answer.fields.insert(part.fields.begin(), part.fields.end());
  }
  answer.text = fmt::format("default mode: {}\n\nglobal rules\n{}", name_of(book.mode),
                            list_rules(book.rules).text);
  for (const policy::Override& entry : book.overrides) {
    answer.text += '\n' + printable(entry.key);
    if (entry.mode) answer.text += fmt::format(", mode {}", name_of(*entry.mode));
    if (!entry.lowered_guards.empty())
      answer.text += ", guards that ask: " + join(entry.lowered_guards, ", ");
    answer.text += '\n' + list_rules(entry.rules).text;
  }
  for (const policy::RuleGroup& group : book.groups) {
    answer.text += fmt::format("\nrule group {} (in force only where stamped)\n{}",
                               printable(group.name), list_rules(group.rules).text);
  }
  return answer;
}

}  // namespace sshgate::ops::policies
