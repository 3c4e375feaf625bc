#include "front/install/json_edit.hpp"

#include <algorithm>
#include <span>

#include <boost/json/stream_parser.hpp>
#include <fmt/core.h>

#include "base/json_comments.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"

// The library decides whether a text is valid; the walk below then only finds places in it.

namespace sshgate::install {
namespace {

constexpr std::string_view kJsonBlanks = " \t\r\n";
constexpr std::size_t kNowhere = std::string_view::npos;

struct Member {
  std::string key;
  std::size_t begin = 0;
  std::size_t value = 0;
  std::size_t end = 0;
  std::size_t comma = kNowhere;
};

struct ObjectPlace {
  std::size_t open = 0;
  std::size_t close = 0;
  std::vector<Member> members;

  // Of two with one key, the last counts.
  [[nodiscard]] const Member* find(std::string_view key) const {
    const auto found = std::find_if(members.rbegin(), members.rend(),
                                    [&](const Member& member) { return member.key == key; });
    return found == members.rend() ? nullptr : &*found;
  }
};

std::size_t next_token(std::string_view text, std::size_t at) {
  while ((at = text.find_first_not_of(kJsonBlanks, at)) != kNowhere) {
    const auto end = end_of_json_comment(text, at);
    if (end == kNowhere) break;
    at = end;
  }
  return std::min(at, text.size());
}

std::size_t first_token(std::string_view text) {
  return next_token(text, text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::size_t end_of_json_value(std::string_view text, std::size_t at) {
  for (int depth = 0;; at = next_token(text, at)) {
    const char first = text[at++];
    if (first == '"') {
      while (text[at] != '"') at += text[at] == '\\' ? 2 : 1;
      ++at;
    } else if (first == '{' || first == '[') {
      ++depth;
    } else if (first == '}' || first == ']') {
      --depth;
    } else if (first != ',' && first != ':') {
      at = text.find_first_of(",]}/ \t\r\n", at);
    }
    if (depth == 0) return at;
  }
}

ObjectPlace object_place(std::string_view text, std::size_t open) {
  ObjectPlace object{.open = open, .close = next_token(text, open + 1)};
  for (std::size_t& at = object.close; text[at] != '}';) {
    const std::size_t key_end = end_of_json_value(text, at);
    Member member{.key = std::string{parse_json(text.substr(at, key_end - at))->get_string()},
                  .begin = at,
                  .value = next_token(text, next_token(text, key_end) + 1)};
    member.end = end_of_json_value(text, member.value);
    at = next_token(text, member.end);
    if (text[at] == ',') member.comma = std::exchange(at, next_token(text, at + 1));
    object.members.push_back(std::move(member));
  }
  return object;
}

// The innermost object on `path` that exists; `path` is left with what lies below it.
Result<ObjectPlace> descend(std::string_view text, std::span<const std::string_view>& path) {
  auto object = object_place(text, first_token(text));
  for (const Member* next = nullptr; path.size() > 1 && (next = object.find(path[0])) != nullptr;) {
    if (text[next->value] != '{') {
      return fail(ErrorCode::invalid, quote(next->key) + " is not an object", {});
    }
    object = object_place(text, next->value);
    path = path.subspan(1);
  }
  return object;
}

std::string indent_of_line(std::string_view text, std::size_t at) {
  const std::size_t line = text.rfind('\n', at) + 1;
  return std::string{text.substr(line, text.find_first_not_of(" \t", line) - line)};
}

// `line` is a line break and the member's indent.
std::string member_text(std::span<const std::string_view> path, const json::value& value,
                        const std::string& line, const std::string& step) {
  const auto key = to_json(json::value(path[0])) + ": ";
  if (path.size() == 1) return key + to_json(value);
  return fmt::format("{}{{{}{}{}{}}}", key, line, step,
                     member_text(path.subspan(1), value, line + step, step), line);
}

}  // namespace

Result<json::object> parse_settings(std::string_view text) {
  const std::size_t begin = first_token(text);
  if (begin == text.size()) return json::object{};
  json::parse_options options;
  options.max_depth = 256;
  options.allow_trailing_commas = true;
  json::stream_parser parser{{}, options};
  boost::system::error_code error;
  // The library's own reader would go on past a comment that ends in two stars.
  const std::size_t used = parser.write(with_json_comments_blanked(text.substr(begin)), error);
  if (!error) parser.finish(error);
  if (error) {
    const auto line = std::ranges::count(text.substr(0, begin + used), '\n') + 1;
    return fail(ErrorCode::invalid, fmt::format("line {}: {}", line, error.message()), {});
  }
  auto value = parser.release();
  if (!value.is_object()) return fail(ErrorCode::invalid, "it is not a JSON object", {});
  return std::move(value.get_object());
}

Result<std::string> set_member(std::string text, const KeyPath& path, const json::value& value) {
  json::value current = TRY(parse_settings(text));
  const std::string newline = contains(text, "\r\n") ? "\r\n" : "\n";
  if (first_token(text) == text.size()) {
    text = (contains(text, "/") ? std::string{trim(text)} + newline : "") + "{}" + newline;
  }
  std::span<const std::string_view> below{path};
  const auto object = TRY(descend(text, below));
  if (const Member* member = object.find(below[0])) {
    const json::value* old = &current;
    for (const auto key : path) old = &old->at(key);
    if (*old != value) text.replace(member->value, member->end - member->value, to_json(value));
    return text;
  }
  const auto top_level = object_place(text, first_token(text)).members;
  std::string step = top_level.empty() ? "" : indent_of_line(text, top_level.front().begin);
  if (step.empty()) step = "  ";
  const auto outer = newline + indent_of_line(text, object.open);
  const Member* last = object.members.empty() ? nullptr : &object.members.back();
  const bool trailing_comma = last != nullptr && last->comma != kNowhere;
  const std::size_t at = text.find_last_not_of(kJsonBlanks, object.close - 1) + 1;
  const bool closes_on_own_line = text.find('\n', at) < object.close;
  text.insert(at, outer + step + member_text(below, value, outer + step, step) +
                      (trailing_comma ? "," : "") + (closes_on_own_line ? "" : outer));
  if (last != nullptr && !trailing_comma) text.insert(last->end, ",");
  return text;
}

Result<std::string> remove_member(std::string text, const KeyPath& path) {
  if (TRY(parse_settings(text)).empty()) return text;
  std::span<const std::string_view> below{path};
  const auto object = TRY(descend(text, below));
  const Member* member = below.size() == 1 ? object.find(below[0]) : nullptr;
  if (member == nullptr) return text;

  if (member->comma != kNowhere) text.erase(member->comma, 1);
  // The line break before it may be what ends a comment.
  const bool ends_line = text[member->end] == '\n' || text[member->end] == '\r';
  const std::size_t begin =
      ends_line ? text.find_last_not_of(kJsonBlanks, member->begin - 1) + 1 : member->begin;
  text.erase(begin, member->end - begin);
  if (member->comma == kNowhere && member != &object.members.front()) {
    text.erase((member - 1)->comma, 1);
  }
  const std::size_t inside = text.find_first_not_of(kJsonBlanks, object.open + 1);
  if (text[inside] == '}') text.erase(object.open + 1, inside - object.open - 1);
  return remove_member(std::move(text), path);
}

}  // namespace sshgate::install
