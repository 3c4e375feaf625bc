#include "policy/paths/pattern.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace sshgate::policy {
namespace {

constexpr std::size_t kMaxPathBytes = 4096;

bool is_any_depth(std::string_view name) { return name.size() == 1 && name.front() == kAnyDepth; }

bool repeats(char c) { return is_wildcard(c) && c != kAnyByte; }

bool may_share_byte(char first, char second) {
  if (first == kDigits) return is_wildcard(second) || (second >= '0' && second <= '9');
  if (second == kDigits) return may_share_byte(second, first);
  return is_wildcard(first) || is_wildcard(second) || first == second;
}

// Whether the name is certain to match. A wildcard in `name` is matched only by a run.
bool name_within(std::string_view name, std::string_view pattern) {
  std::size_t at = 0;
  std::size_t in_pattern = 0;
  std::size_t run = std::string_view::npos;
  std::size_t run_end = 0;
  while (at < name.size()) {
    const char wanted = in_pattern < pattern.size() ? pattern[in_pattern] : '\0';
    if (wanted == kAnyRun) {
      run = ++in_pattern;
      run_end = at;
    } else if (wanted != '\0' && !repeats(name[at]) && (wanted == kAnyByte || wanted == name[at])) {
      ++at;
      ++in_pattern;
    } else if (run != std::string_view::npos) {
      in_pattern = run;
      at = ++run_end;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of(kAnyRun, in_pattern) == std::string_view::npos;
}

// Steps through `path` with the set of positions reached in `area`. `advance(index, position)`
// says whether that component can stand for the area's. `if_short` is the answer for a path that
// ends above the area.
template <class Advance>
bool walk_into(const PathPattern& path, std::size_t first, const PathPattern& area, bool if_short,
               Advance advance) {
  std::string reached(area.size() + 1, 0);
  reached[0] = 1;
  for (std::size_t index = first;; ++index) {
    for (std::size_t position = 0; position < area.size(); ++position) {
      if (reached[position] != 0 && is_any_depth(area[position])) reached[position + 1] = 1;
    }
    if (reached.back() != 0) return true;
    if (reached.find('\1') == std::string::npos) return false;
    if (index == path.size()) return if_short;
    for (std::size_t position = area.size(); position-- > 0;) {
      if (reached[position] == 0 || is_any_depth(area[position])) continue;
      reached[position] = 0;
      if (advance(index, position)) reached[position + 1] = 1;
    }
  }
}

}  // namespace

bool has_wildcard(std::string_view pattern) { return std::ranges::any_of(pattern, is_wildcard); }

std::string without_wildcards(std::string_view text) {
  std::string plain{text};
  std::ranges::replace_if(plain, is_wildcard, '\x7f');
  return plain;
}

std::string pattern_of_glob(std::string_view glob) {
  std::string pattern;
  for (std::size_t at = 0; at < glob.size(); ++at) {
    const char c = glob[at];
    if (c == '\\' && at + 1 < glob.size()) {
      pattern += glob[++at];
    } else if (c == '*' && pattern.ends_with(kAnyRun)) {
      const bool starts_name = pattern.size() == 1 || pattern[pattern.size() - 2] == '/';
      if (starts_name && (at + 1 == glob.size() || glob[at + 1] == '/')) pattern.back() = kAnyDepth;
    } else if (c == '*' || c == '?') {
      pattern += c == '*' ? kAnyRun : kAnyByte;
    } else {
      pattern += c;
    }
  }
  return pattern;
}

std::string glob_of_pattern(std::string_view pattern) {
  std::string glob;
  for (const char c : pattern) {
    if (c == kAnyDepth) {
      glob += "**";
    } else if (is_wildcard(c)) {
      glob += c == kAnyByte ? '?' : '*';
    } else {
      if (c == '*' || c == '?' || c == '[' || c == '\\') glob += '\\';
      glob += c;
    }
  }
  return glob;
}

bool names_overlap(std::string_view first, std::string_view second) {
  if (first.empty() || second.empty()) return first.size() == second.size();
  if (!may_share_byte(first.front(), second.front()) && !repeats(first.front()) &&
      !repeats(second.front())) {
    return false;
  }
  if (!is_wildcard(first.back()) && !is_wildcard(second.back()) && first.back() != second.back()) {
    return false;
  }
  // reached[j]: some text matches both the bytes of `first` so far and j bytes of `second`. Only
  // kAnyRun may match nothing; the other runs take a byte as they are left.
  std::string reached(second.size() + 1, 0);
  std::string next = reached;
  reached[0] = 1;
  for (std::size_t i = 0;; ++i) {
    const bool more = i < first.size();
    for (std::size_t j = 0; j <= second.size(); ++j) {
      if (reached[j] == 0) continue;
      if (more && first[i] == kAnyRun) next[j] = 1;
      if (j == second.size()) continue;
      if (second[j] == kAnyRun) reached[j + 1] = 1;
      if (!more || !may_share_byte(first[i], second[j])) continue;
      next[j + 1] = 1;
      if (repeats(first[i])) reached[j + 1] = 1;
      if (repeats(second[j])) next[j] = 1;
    }
    if (!more) return reached.back() != 0;
    reached.swap(next);
    std::ranges::fill(next, 0);
  }
}

PathPattern components_of(std::string_view absolute_pattern) {
  PathPattern path;
  for (const std::string_view name : split(absolute_pattern, '/')) {
    if (name == "..") {
      if (!path.empty() && is_any_depth(path.back())) {
        path = {path.back()};
      } else if (!path.empty()) {
        path.pop_back();
      }
    } else if (!name.empty() && name != ".") {
      path.emplace_back(name);
    }
  }
  return path;
}

std::vector<PathPattern> places_of(std::string_view pattern, std::string_view directory) {
  std::string whole{pattern};
  if (!whole.starts_with('/') && !whole.starts_with('~'))
    whole.insert(0, std::string{directory} + '/');
  if (whole.size() > kMaxPathBytes || whole.find(kAnything) != std::string::npos) return {};

  std::vector<PathPattern> places;
  if (whole.starts_with('~')) {
    const std::size_t slash = std::min(whole.find('/'), whole.size());
    const std::string user = whole.substr(1, slash - 1);
    // bash's directory stack, and the accounts whose homes are /dev and /var/backups.
    if (user.find_first_of("+-0123456789") == 0 || user == "sys" || user == "backup") return {};
    const std::string rest = whole.substr(slash);
    if (user != "root") {
      places.push_back(
          components_of("/home/" + (user.empty() ? std::string{kToken} : user) + rest));
    }
    if (user.empty() || user == "root") places.push_back(components_of("/root" + rest));
  } else {
    places.push_back(components_of(whole));
  }
  // Past a link such as /var/run, ".." leads somewhere else than the text suggests.
  if (const std::size_t up = (whole + '/').rfind("/../"); up != std::string::npos) {
    places.push_back(components_of(std::string_view{whole}.substr(up + 3)));
  }
  return places;
}

bool may_be_hidden(const PathPattern& path, std::size_t index) {
  const char first = path[index].front();
  if (first == kAnyRun) return index > 0 && is_any_depth(path[index - 1]);  // As find -name does.
  return first == '.' || first == kAnyByte || first == kAnyDepth;
}

bool may_reach(const PathPattern& path, const PathPattern& area, bool recursive,
               std::size_t first) {
  bool descends_freely = false;
  const auto advance = [&](std::size_t index, std::size_t position) {
    descends_freely = descends_freely || is_any_depth(path[index]);
    return (!area[position].starts_with('.') || may_be_hidden(path, index)) &&
           names_overlap(path[index], area[position]);
  };
  return walk_into(path, first, area, recursive, advance) || descends_freely;
}

bool lies_within(const PathPattern& path, const PathPattern& area) {
  return walk_into(path, 0, area, false, [&](std::size_t index, std::size_t position) {
    return !is_any_depth(path[index]) && name_within(path[index], area[position]);
  });
}

}  // namespace sshgate::policy
