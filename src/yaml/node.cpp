#include "yaml/node.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "yaml/document.hpp"

namespace sshgate::yaml {

Result<Node> Node::parse(std::string_view text, std::string_view file_name) {
  auto document = std::make_shared<Document>();
  document->file_name = file_name;
  TRY(parse_document(text, *document));
  const Value* root = &document->values.front();
  return Node{std::move(document), root, root};
}

bool Node::is_null() const { return !exists() || value_->type == Value::Type::null; }
bool Node::is_scalar() const { return exists() && value_->type == Value::Type::scalar; }
bool Node::is_sequence() const { return exists() && value_->type == Value::Type::sequence; }
bool Node::is_mapping() const { return exists() && value_->type == Value::Type::mapping; }

std::string_view Node::key() const { return exists() ? value_->key : std::string_view{}; }
std::size_t Node::line() const { return place_->span.line; }
std::size_t Node::column() const { return place_->span.column; }

Node Node::operator[](std::string_view key) const {
  if (is_mapping()) {
    for (const auto* values : {&value_->children, &value_->merged}) {
      const auto found = std::ranges::find(*values, key, &Value::key);
      if (found != values->end()) return {document_, *found, *found};
    }
  }
  return {document_, nullptr, place_};
}

Result<std::string> Node::text() const {
  if (is_null()) return std::string{};
  if (!is_scalar()) return must_be("text (put it in quotes if it starts with [ or {)");
  return value_->text;
}

Result<bool> Node::flag(bool fallback) const {
  if (is_null()) return fallback;
  const std::string word = to_lower(value_->text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return must_be("true or false");
}

Result<std::optional<std::int64_t>> Node::integer(std::int64_t least, std::int64_t most) const {
  if (is_null()) return std::nullopt;
  const auto number = parse_integer(value_->text);
  if (number && *number >= least && *number <= most) return number;
  using Limits = std::numeric_limits<std::int64_t>;
  return must_be(fmt::format("a whole number{}{}",
                             least == Limits::min() ? "" : fmt::format(" from {}", least),
                             most == Limits::max() ? "" : fmt::format(" up to {}", most)));
}

Result<std::vector<std::string>> Node::texts() const {
  if (is_scalar()) return std::vector{value_->text};
  std::vector<std::string> all;
  for (const Node& item : TRY(items())) {
    if (!item.is_scalar()) return item.must_be("text");
    all.push_back(item.value_->text);
  }
  return all;
}

Result<std::vector<Node>> Node::items() const {
  if (!is_null() && !is_sequence()) return must_be("a list");
  return children();
}

Result<std::vector<Node>> Node::entries() const {
  if (!is_null() && !is_mapping()) return must_be("a mapping of `key: value` lines");
  return children();
}

std::vector<Node> Node::children() const {
  std::vector<Node> all;
  if (!exists()) return all;
  all.reserve(value_->children.size());
  for (const Value* member : value_->members()) all.push_back({document_, member, member});
  return all;
}

Result<std::string> Node::one_of(const std::vector<std::string>& choices) const {
  if (is_null()) return std::string{};
  const auto found = std::ranges::find(choices, to_lower(value_->text), to_lower);
  if (!is_scalar() || found == choices.end()) return must_be("one of " + join(choices, ", "));
  return *found;
}

Result<> Node::only_keys(std::initializer_list<std::string_view> known) const {
  for (const Node& entry : TRY(entries())) {
    if (std::ranges::find(known, entry.key()) == known.end()) {
      return fail(entry.unknown_key_error({known.begin(), known.end()}));
    }
  }
  return {};
}

Error Node::error(std::string_view cause, std::string next_step) const {
  return document_->error_at(place_->span, cause, std::move(next_step));
}

Error Node::key_error(std::string_view cause, std::string next_step) const {
  return document_->error_at(key().empty() ? place_->span : place_->key_span, cause,
                             std::move(next_step));
}

std::string_view Node::key_stem() const { return key().substr(0, key().find_first_of(":= ")); }

std::string Node::quoted_key() const {
  return quote(key_stem()) + (key_stem() == key() ? "" : "...");
}

Error Node::unknown_key_error(const std::vector<std::string>& known) const {
  const auto near = closest(to_lower(key_stem()), known);
  return key_error("unknown key " + quoted_key(), near ? fmt::format("did you mean `{}: `?", *near)
                                                       : "the keys here are " + join(known, ", "));
}

Failure Node::must_be(std::string_view what) const {
  const bool is_root = value_ == &document_->values.front();
  const std::string subject = is_root ? "the file" : key().empty() ? "this item" : quote(key());
  return fail(error(fmt::format("{} must be {}", subject, what)));
}

}  // namespace sshgate::yaml
