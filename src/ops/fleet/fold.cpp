#include "ops/fleet/fold.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <unordered_map>

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "output/excerpt.hpp"

namespace sshgate::ops::fleet {
namespace {

constexpr std::size_t kMostNamesOfMajority = 8;
constexpr std::size_t kFoldedBytesForModel = 2 * output::kAnswerBytes;
constexpr std::size_t kFoldedBytesForTerminal = 16 * output::kAnswerBytes;
constexpr std::size_t kSmallestShare = 160;  // Less would say nothing about a host.

// A host's two streams, indented.
struct ShownOutput {
  std::string out;
  std::string err;
};

struct Alike {
  const HostResult* first = nullptr;
  std::vector<std::string> hosts;
  ShownOutput shown;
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

ShownOutput shown_output_of(const api::Answer& answer) {
  return {indented(answer.text, "  "), indented(answer.error_text, "  stderr: ")};
}

// The size to which the longest streams must be cut for all to fit.
std::size_t fair_share(const std::vector<Alike>& groups, std::size_t budget) {
  std::vector<std::size_t> sizes;
  for (const auto& alike : groups) {
    sizes.insert(sizes.end(), {alike.shown.out.size(), alike.shown.err.size()});
  }
  std::ranges::sort(sizes);
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    const std::size_t share = budget / (sizes.size() - index);
    if (sizes[index] > share) return std::max(share, kSmallestShare);
    budget -= sizes[index];
  }
  return std::string::npos;
}

// Keeps head and tail, and every line indented. Returns whether anything was left out.
bool cut_to_share(std::string& lines, std::size_t share) {
  if (lines.size() <= share) return false;
  constexpr std::string_view kGap = "\n  [... more omitted ...]\n";
  const std::size_t half = (share - kGap.size() - 2) / 2;
  auto head = output::first_bytes(lines, half);
  if (const auto end = head.rfind('\n'); end > half / 2) head = head.substr(0, end);
  auto tail = output::last_bytes(lines, half);
  const std::size_t line_end = tail.find('\n');
  const bool whole_lines = line_end < half / 2;
  if (whole_lines) tail.remove_prefix(line_end + 1);
  lines = fmt::format("{}{}{}{}", head, kGap, whole_lines ? "" : "  ", tail);
  return true;
}

bool share_budget(std::vector<Alike>& groups, const Reader& reader) {
  const std::size_t share =
      fair_share(groups, reader.is_model ? kFoldedBytesForModel : kFoldedBytesForTerminal);
  bool cut = false;
  for (auto& alike : groups) {
    for (auto* lines : {&alike.shown.out, &alike.shown.err})
      cut = cut_to_share(*lines, share) || cut;
  }
  return cut;
}

std::string how_to_get_the_rest(const Reader& reader) {
  return "note: the results were cut to fit one answer; get one host's with " +
         (reader.is_model
              ? fmt::format("ssh_request: action output, id {}, and host\n", reader.request_id)
              : fmt::format("`sshgate output {} --host NAME`\n", reader.request_id));
}

std::string describe(const HostResult& result, const ShownOutput& shown, bool for_several) {
  const auto& answer = result.answer;
  const auto message = [&](const std::string& text) {
    return for_several ? with_name_left_out(text, result.host) : text;
  };
  std::string text{result.status_name()};
  if (!answer.reason.empty()) text += ": " + printable(message(answer.reason));
  text += '\n' + shown.out + shown.err;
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
            describe(*alike.first, alike.shown, alike.hosts.size() > 1);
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

api::Answer fold(const std::vector<HostResult>& results, const Reader& reader) {
  api::Answer answer;
  std::vector<Alike> groups;
  std::unordered_map<std::string, std::size_t> group_of;
  json::array listed;
  for (const auto& result : results) {
    auto shown = shown_output_of(result.answer);
    const auto digest = text_at(result.answer.fields, kOutputDigest);
    auto likeness = flag_at(result.answer.fields, "truncated")
                        ? describe(result, {}, true).append(digest.empty() ? result.host : digest)
                        : describe(result, shown, true);
    const auto [found, is_new] = group_of.try_emplace(std::move(likeness), groups.size());
    if (is_new) groups.push_back({.first = &result, .shown = std::move(shown)});
    groups[found->second].hosts.push_back(result.host);

    json::object entry{{"host", result.host}, {"status", result.status_name()}};
    for (const auto& field : api::public_json(result.answer)) {
      if (field.key() != kOutputDigest) entry.emplace(field.key(), field.value());
    }
    listed.emplace_back(std::move(entry));
    answer.altered = answer.altered || result.answer.altered;
  }
  answer.fields["results"] = std::move(listed);
  const bool cut = share_budget(groups, reader);
  answer.text = folded_text(std::move(groups));
  if (cut) answer.text += how_to_get_the_rest(reader);
  answer.altered = answer.altered || cut;
  sum_up(results, answer);
  return answer;
}

}  // namespace sshgate::ops::fleet
