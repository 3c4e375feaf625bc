#include "edit/diff.hpp"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include <fmt/format.h>

#include "base/utf8.hpp"
#include "edit/document.hpp"

namespace sshgate::edit {
namespace {

constexpr std::size_t kContextLines = 3;
constexpr int kMostDifferences = 2000;

struct Side {
  std::vector<std::string_view> lines;
  std::vector<bool> kept;
  // The lines that the other side has too, as numbers for their texts and as indexes.
  std::vector<int> texts;
  std::vector<std::size_t> places;
};

// A line that only one side has is a difference whatever else happens, so the search skips it.
void number_shared_lines(Side& before, Side& after) {
  struct Use {
    int number = 0;
    bool by_after = false;
  };
  std::unordered_map<std::string_view, Use> uses;
  for (std::size_t i = 0; i < before.lines.size(); ++i) {
    if (!before.kept[i]) uses.try_emplace(before.lines[i], Use{static_cast<int>(uses.size())});
  }
  for (auto* side : {&after, &before}) {
    for (std::size_t i = 0; i < side->lines.size(); ++i) {
      const auto use = side->kept[i] ? uses.end() : uses.find(side->lines[i]);
      if (use == uses.end() || (side == &before && !use->second.by_after)) continue;
      use->second.by_after = true;
      side->texts.push_back(use->second.number);
      side->places.push_back(i);
    }
  }
}

// Myers' greedy search. reach[d][i] is how far into `before` d differences get on diagonal 2i - d.
void keep_common_lines(Side& before, Side& after) {
  const auto old_size = static_cast<int>(before.texts.size());
  const auto new_size = static_cast<int>(after.texts.size());
  std::vector<std::vector<int>> reach;
  const auto is_insertion = [&](int d, int i) {
    return i == 0 || (i < d && reach[d - 1][i - 1] < reach[d - 1][i]);
  };
  const auto start = [&](int d, int i) {
    if (d == 0) return 0;
    return is_insertion(d, i) ? reach[d - 1][i] : reach[d - 1][i - 1] + 1;
  };
  const auto trace_back = [&](int d, int i) {
    for (; d >= 0; --d) {
      for (int x = start(d, i); x < reach[d][i]; ++x) {
        before.kept[before.places[x]] = after.kept[after.places[x - (2 * i - d)]] = true;
      }
      if (!is_insertion(d, i)) --i;
    }
  };
  for (int d = 0; d <= kMostDifferences; ++d) {
    reach.emplace_back(d + 1);
    for (int i = 0; i <= d; ++i) {
      int x = start(d, i);
      int y = x - (2 * i - d);
      for (; x < old_size && y < new_size && before.texts[x] == after.texts[y]; ++y) ++x;
      reach[d][i] = x;
      if (x >= old_size && y >= new_size) return trace_back(d, i);
    }
  }
}

void keep_common_ends(Side& before, Side& after) {
  auto old_end = before.lines.size();
  auto new_end = after.lines.size();
  std::size_t head = 0;
  for (; head < std::min(old_end, new_end) && before.lines[head] == after.lines[head]; ++head) {
    before.kept[head] = after.kept[head] = true;
  }
  while (head < std::min(old_end, new_end) &&
         before.lines[old_end - 1] == after.lines[new_end - 1]) {
    before.kept[--old_end] = after.kept[--new_end] = true;
  }
}

struct Row {
  char sign;
  std::string_view line;
};

std::vector<Row> rows_of(const Side& before, const Side& after) {
  std::vector<Row> rows;
  for (std::size_t x = 0, y = 0; x < before.lines.size() || y < after.lines.size();) {
    if (x < before.lines.size() && !before.kept[x]) {
      rows.push_back({'-', before.lines[x++]});
    } else if (!after.kept[y]) {
      rows.push_back({'+', after.lines[y++]});
    } else {
      rows.push_back({' ', before.lines[x++]});
      ++y;
    }
  }
  return rows;
}

std::string hunk_range(std::size_t lines_before, std::size_t count) {
  if (count == 1) return std::to_string(lines_before + 1);
  return fmt::format("{},{}", lines_before + (count == 0 ? 0 : 1), count);
}

std::string hunks_of(const std::vector<Row>& rows) {
  std::string text;
  std::size_t old_lines = 0;
  std::size_t new_lines = 0;
  for (std::size_t at = 0;;) {
    auto first = at;
    while (first < rows.size() && rows[first].sign == ' ') ++first;
    if (first == rows.size()) return text;
    auto last = first;
    for (auto i = first; i < rows.size() && i <= last + 2 * kContextLines + 1; ++i) {
      if (rows[i].sign != ' ') last = i;
    }
    const auto skipped = first - at - std::min(first - at, kContextLines);
    std::string body;
    std::size_t old_count = 0;
    std::size_t new_count = 0;
    for (at += skipped; at < std::min(rows.size(), last + kContextLines + 1); ++at) {
      old_count += rows[at].sign != '+' ? 1 : 0;
      new_count += rows[at].sign != '-' ? 1 : 0;
      body.append(1, rows[at].sign).append(rows[at].line);
      if (!body.ends_with('\n')) body += "\n\\ No newline at end of file\n";
    }
    text += fmt::format("@@ -{} +{} @@\n{}", hunk_range(old_lines + skipped, old_count),
                        hunk_range(new_lines + skipped, new_count), body);
    old_lines += skipped + old_count;
    new_lines += skipped + new_count;
  }
}

}  // namespace

std::string unified_diff(std::string_view path, std::string_view before, std::string_view after) {
  if (before == after) return {};
  Side old_side{.lines = lines_of(before)};
  Side new_side{.lines = lines_of(after)};
  old_side.kept.resize(old_side.lines.size());
  new_side.kept.resize(new_side.lines.size());
  keep_common_ends(old_side, new_side);
  number_shared_lines(old_side, new_side);
  keep_common_lines(old_side, new_side);
  return fmt::format("--- {0}\n+++ {0}\n{1}", printable(path),
                     hunks_of(rows_of(old_side, new_side)));
}

}  // namespace sshgate::edit
