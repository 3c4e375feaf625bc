#include <limits>
#include <map>

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "edit/operation.hpp"

namespace sshgate::edit {
namespace {

constexpr std::string_view kForms =
    "give --search with --replace; --regex with --with; --content with --insert-at, --after or "
    "--before; --delete-lines; or --edits with a JSON list of those";

Failure bad_edit(std::string cause) {
  return fail(ErrorCode::invalid, std::move(cause), std::string{kForms});
}

// Each spelling of a key, in lower case and without '_' or '-', and the key that it stands for.
const std::map<std::string_view, std::string_view>& key_spellings() {
  static const std::map<std::string_view, std::string_view> kSpellings = {
      {"type", "type"},
      {"search", "search"},
      {"oldstring", "search"},
      {"regex", "regex"},
      {"pattern", "regex"},
      {"replace", "replace"},
      {"with", "replace"},
      {"replacement", "replace"},
      {"newstring", "replace"},
      {"flags", "flags"},
      {"all", "all"},
      {"replaceall", "all"},
      {"insertat", "insert_at"},
      {"line", "line"},
      {"after", "after"},
      {"before", "before"},
      {"content", "content"},
      {"deletelines", "lines"},
      {"lines", "lines"},
      {"startline", "start"},
      {"start", "start"},
      {"endline", "end"},
      {"end", "end"}};
  return kSpellings;
}

// An operation's fields as text, each of which must be used.
class Fields {
 public:
  static Result<Fields> from(const json::object& object) {
    Fields fields;
    for (const auto& [name, value] : object) {
      auto spelling = to_lower(name);
      std::erase_if(spelling, [](char c) { return c == '_' || c == '-'; });
      const auto key = key_spellings().find(spelling);
      if (key == key_spellings().end()) return bad_edit("an edit has no field " + quote(name));
      if (value.is_null() || value == json::value(false)) continue;
      auto text = value.is_string() ? std::string{value.get_string()} : to_json(value);
      if (value.is_structured() || !fields.values_.emplace(key->second, std::move(text)).second) {
        return bad_edit(quote(name) + " must be one value, given once");
      }
    }
    return fields;
  }

  [[nodiscard]] bool has(std::string_view key) const { return values_.contains(key); }

  std::optional<std::string> take(std::string_view key) {
    auto node = values_.extract(key);
    return node ? std::optional{std::move(node.mapped())} : std::nullopt;
  }

  Result<std::string> need(std::string_view key, std::string_view needed_by) {
    if (auto value = take(key)) return *std::move(value);
    return bad_edit(fmt::format("`{}` needs `{}`", needed_by, key));
  }

  [[nodiscard]] Result<> all_used() const {
    if (values_.empty()) return {};
    return bad_edit(
        fmt::format("`{}` does not go with the rest of the edit", values_.begin()->first));
  }

 private:
  std::map<std::string_view, std::string> values_;
};

Result<Operation> parse_deletion(const std::string& lines) {
  const auto range = TRY(parse_line_range(lines));
  return DeleteLines{range.first, range.last.value_or(std::numeric_limits<std::int64_t>::max())};
}

Result<Operation> choose_operation(Fields& fields) {
  const auto type = to_lower(fields.take("type").value_or(""));
  if (auto pattern = fields.take(type == "regex" && !fields.has("regex") ? "search" : "regex")) {
    auto replacement = TRY(fields.need("replace", "regex"));
    return ReplacePattern{*std::move(pattern), std::move(replacement),
                          fields.take("flags").value_or(""), fields.take("all").has_value()};
  }
  if (auto search = fields.take("search")) {
    auto replacement = TRY(fields.need("replace", "search"));
    return Replace{*std::move(search), std::move(replacement), fields.take("all").has_value()};
  }
  for (const std::string_view side : {"after", "before"}) {
    if (auto anchor = fields.take(side)) {
      auto content = TRY(fields.need("content", side));
      return InsertNear{*std::move(anchor), side == "before", std::move(content)};
    }
  }
  if (const auto place =
          fields.take(type == "insert" && fields.has("line") ? "line" : "insert_at")) {
    const auto line = parse_integer(*place);
    if (!line || *line < 0) return bad_edit(quote(*place) + " is not a line number");
    auto content = TRY(fields.need("content", "insert_at"));
    return InsertAt{*line, std::move(content)};
  }
  if (const auto lines = fields.take(type == "delete" && fields.has("line") ? "line" : "lines")) {
    return parse_deletion(*lines);
  }
  if (type == "delete" && fields.has("start")) {
    const auto first = *fields.take("start");
    return parse_deletion(first + ':' + fields.take("end").value_or(first));
  }
  if (fields.has("content")) {
    return fail(ErrorCode::invalid, "the edit does not say where `content` goes",
                "to make it the whole file, use `sshgate write`; to insert it, add --insert-at, "
                "--after or --before");
  }
  return bad_edit("the edit does not say what to change");
}

}  // namespace

Result<LineRange> parse_line_range(std::string_view text) {
  const auto separator = text.starts_with('-') ? text.size() : text.find_first_of(":-,");
  const bool single = separator >= text.size();
  const auto from = trim(text.substr(0, separator));
  const auto to = single ? from : trim(text.substr(separator + 1));
  const auto first = from.empty() && !single ? 1 : parse_integer(from).value_or(0);
  const auto last = parse_integer(to);
  if (first < 1 || (!to.empty() && last.value_or(0) < first)) {
    return fail(ErrorCode::invalid, quote(text) + " is not a range of lines",
                "count from 1, and write it as 10:20, 10: or 10");
  }
  return LineRange{first, last};
}

Result<Operation> parse_operation(const json::object& fields) {
  auto unused = TRY(Fields::from(fields));
  auto operation = TRY(choose_operation(unused));
  TRY(unused.all_used());
  return operation;
}

Result<std::vector<Operation>> parse_operations(std::string_view json_list) {
  auto parsed = TRY(parse_json(json_list));
  if (parsed.is_object()) parsed = json::array{parsed};
  const auto* list = parsed.if_array();
  if (list == nullptr || list->empty() || list->size() > kMostOperations) {
    return bad_edit(fmt::format("`edits` must be a list of 1 to {} edits", kMostOperations));
  }
  std::vector<Operation> operations;
  for (const auto& item : *list) {
    if (!item.is_object()) return bad_edit("each of `edits` must be an object");
    operations.push_back(TRY(parse_operation(item.get_object())));
  }
  return operations;
}

}  // namespace sshgate::edit
