#include "ops/fleet/fold.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <unordered_map>

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/utf8.hpp"

namespace sshgate::ops::fleet {
namespace {

constexpr std::size_t kMostNamesOfMajority = 8;

struct Alike {
  const HostResult* first = nullptr;
  std::vector<std::string> hosts;
};

// So that "cannot reach web-1" and "cannot reach web-2" fold.
std::string with_name_left_out(std::string text, const std::string& host) {
  constexpr std::string_view kPlaceholder = "HOST";
  const auto in_word = [&](std::size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '-');
  };
  for (auto at = text.find(host); at != std::string::npos; at = text.find(host, at)) {
    const bool whole = !in_word(at - 1) && !in_word(at + host.size());
    if (whole) text.replace(at, host.size(), kPlaceholder);
    at += whole ? kPlaceholder.size() : 1;
  }
  return text;
}

std::string describe(const HostResult& result, bool for_several) {
  const auto& answer = result.answer;
  const auto message = [&](const std::string& text) {
    return for_several ? with_name_left_out(text, result.host) : text;
  };
  std::string text{result.status_name()};
  if (!answer.reason.empty()) text += ": " + printable(message(answer.reason));
  text += '\n' + indented(answer.text, "  ") + indented(answer.error_text, "  stderr: ");
  for (const auto& note : answer.notes) text += indented(message(note), "  note: ");
  return text + indented(message(answer.next), "  next: ");
}

std::string heading(const Alike& alike, bool is_majority, bool differs) {
  const auto count = alike.hosts.size();
  if (count == 1) return alike.hosts.front() + (differs ? " differs" : "");
  auto names = alike.hosts;
  if (is_majority && count > kMostNamesOfMajority) {
    names.resize(kMostNamesOfMajority);
    names.emplace_back("...");
  }
  return fmt::format("{} hosts{} ({})", count, differs ? " differ" : "", join(names, ", "));
}

std::string folded_text(std::vector<Alike> groups) {
  std::ranges::sort(groups, {}, [](const Alike& alike) {
    return std::pair{-std::ssize(alike.hosts), alike.first};
  });
  const bool has_majority = groups.size() == 1 || groups[0].hosts.size() > groups[1].hosts.size();
  std::string text;
  for (const auto& alike : groups) {
    const bool is_majority = has_majority && &alike == &groups.front();
    text += heading(alike, is_majority, has_majority && !is_majority) + ": " +
            describe(*alike.first, alike.hosts.size() > 1);
  }
  return text;
}

void sum_up(const std::vector<HostResult>& results, api::Answer& answer) {
  std::map<std::string_view, std::size_t> counts;
  for (const auto& result : results) ++counts[result.status_name()];
  answer.status = counts.size() == 1           ? results.front().answer.status
                  : counts.contains("unknown") ? api::Status::unknown
                                               : api::Status::failed;
  if (answer.status == api::Status::ok) return;
  std::vector<std::string> tallies;
  tallies.reserve(counts.size());
  for (const auto& [status, count] : counts) tallies.push_back(fmt::format("{} {}", count, status));
  answer.reason = join(tallies, ", ");
  answer.next =
      "see each host's result, and name only the hosts that still need it when you try again";
}

}  // namespace

std::string indented(std::string_view text, std::string_view prefix) {
  if (text.empty()) return {};
  if (text.ends_with('\n')) text.remove_suffix(1);
  const auto shown = printable_lines(text);
  std::string lines;
  for (const auto line : split(shown, '\n')) lines += fmt::format("{}{}\n", prefix, line);
  return lines;
}

api::Answer fold(const std::vector<HostResult>& results) {
  api::Answer answer;
  std::vector<Alike> groups;
  std::unordered_map<std::string, std::size_t> group_of;
  json::array listed;
  for (const auto& result : results) {
    auto likeness = describe(result, true);
    // Outputs with the same head and tail may still differ in between.
    if (flag_at(result.answer.fields, "truncated")) likeness += result.host;
    const auto [found, is_new] = group_of.try_emplace(std::move(likeness), groups.size());
    if (is_new) groups.push_back({.first = &result});
    groups[found->second].hosts.push_back(result.host);

    json::object entry{{"host", result.host}, {"status", result.status_name()}};
    for (const auto& field : api::public_json(result.answer)) {
      entry.emplace(field.key(), field.value());
    }
    listed.emplace_back(std::move(entry));
    answer.altered = answer.altered || result.answer.altered;
  }
  answer.fields["results"] = std::move(listed);
  answer.text = folded_text(std::move(groups));
  sum_up(results, answer);
  return answer;
}

}  // namespace sshgate::ops::fleet
