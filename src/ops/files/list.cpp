#include <algorithm>

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "ops/files/site.hpp"
#include "ops/files/verbs.hpp"

namespace sshgate::ops::files {
namespace {

constexpr std::size_t kMostEntriesInAnswer = 250;

Result<Place> find_listed(Site& site) {
  auto place = TRY(site.find(site.call().args.text("path"), PathUse::list));
  TRY(site.state(place, PathUse::list));
  if (!place.info.exists()) TRY(require_file(place));
  return place;
}

Result<std::vector<TreeEntry>> entries_at(transfer::Session& session, const Place& place) {
  if (place.info.kind != FileKind::directory) {
    return std::vector<TreeEntry>{
        {.path = std::string{base_name(place.named)}, .info = place.info}};
  }
  auto entries = TRY(session.wait<std::vector<TreeEntry>>(
      [&](auto done) { session.client().list(place.path, place.info.size, done); }));
  std::ranges::sort(entries, {}, &TreeEntry::path);
  return entries;
}

void read_link_targets(transfer::Session& session, const Place& place,
                       std::span<TreeEntry> entries) {
  for (auto& entry : entries) {
    if (entry.info.kind != FileKind::link) continue;
    session.client().read_link(join_path(place.path, entry.path), [&entry](const auto& target) {
      entry.resolved = target.value_or("");
    });
  }
  session.settle();
}

std::string mode_letters(const FileInfo& info) {
  std::string letters = "-rwxrwxrwx";
  letters[0] = std::string_view{"--dl?"}[static_cast<std::size_t>(info.kind)];
  for (unsigned bit = 0; bit < 9; ++bit) {
    if ((info.mode & (1U << bit)) == 0) letters[9 - bit] = '-';
  }
  for (const auto& [bit, place, set, unset] :
       {std::tuple{04000, 3, 's', 'S'}, {02000, 6, 's', 'S'}, {01000, 9, 't', 'T'}}) {
    if ((info.mode & bit) != 0) letters[place] = letters[place] == 'x' ? set : unset;
  }
  return letters;
}

}  // namespace

Result<api::Answer> list_directory(gate::Call& call) {
  const auto site = TRY(Site::on(call));
  const auto place = find_listed(*site);
  TRY(site->admit(place));
  auto entries = TRY(entries_at(site->session(), *place).map_error(transfer::nothing_changed));
  const auto total = entries.size();
  if (!call.caller.origin.streams && total > kMostEntriesInAnswer)
    entries.resize(kMostEntriesInAnswer);
  read_link_targets(site->session(), *place, entries);

  const auto& redaction = call.settings->redaction;
  json::array items;
  std::vector<std::vector<std::string>> rows;
  for (const auto& [real_name, info, real_target] : entries) {
    const auto name = redaction.mask(real_name);
    const auto target = redaction.mask(real_target);
    const auto modified =
        format_time(std::clamp<std::int64_t>(info.modified, 0, 0xFFFFFFFF) * 1000);
    rows.push_back({mode_letters(info), fmt::format("{}:{}", info.uid, info.gid),
                    std::to_string(info.size), modified,
                    target.empty() ? name : fmt::format("{} -> {}", name, target)});
    if (items.size() == kMostEntriesInAnswer) continue;
    json::object item{{"name", name},        {"type", name_of(info.kind)},
                      {"size", info.size},   {"mode", fmt::format("{:04o}", info.mode)},
                      {"uid", info.uid},     {"gid", info.gid},
                      {"modified", modified}};
    if (!target.empty()) item["target"] = target;
    items.push_back(std::move(item));
  }
  api::Answer answer{
      .fields = {{"path", place->path}, {"total", total}, {"truncated", items.size() < total}},
      .text = format_table(rows)};
  answer.fields["entries"] = std::move(items);
  if (entries.size() < total) {
    answer.notes.push_back(fmt::format(
        "only the first {} of {} entries are shown; run `find` for others", entries.size(), total));
  }
  return answer;
}

}  // namespace sshgate::ops::files
