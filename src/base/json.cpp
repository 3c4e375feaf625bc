#include "base/json.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "base/utf8.hpp"

namespace sshgate {

namespace {

Result<json::value> parse_with(std::string_view text, const json::parse_options& options) {
  boost::system::error_code error;
  auto value = json::parse(text, error, {}, options);
  if (error) return fail(ErrorCode::invalid, "not valid JSON: " + error.message(), "mend the JSON");
  return value;
}

Result<json::object> require_object(json::value value) {
  if (!value.is_object()) {
    return fail(ErrorCode::invalid, "the JSON is not an object", "write it as {...}");
  }
  return std::move(value.get_object());
}

}  // namespace

Result<json::value> parse_json(std::string_view text) { return parse_with(text, {}); }

Result<json::object> parse_json_object(std::string_view text) {
  return parse_json(text).and_then(require_object);
}

Result<json::object> parse_exact_json(std::string_view text) {
  json::parse_options options;
  options.allow_invalid_utf8 = true;
  return parse_with(text, options).and_then(require_object);
}

std::string to_exact_json(const json::value& value) { return json::serialize(value); }

std::string to_json(const json::value& value) { return to_valid_utf8(json::serialize(value)); }

std::string text_at(const json::object& object, std::string_view key) {
  const auto* field = object.if_contains(key);
  return field != nullptr && field->is_string() ? std::string{field->get_string()} : std::string{};
}

bool flag_at(const json::object& object, std::string_view key) {
  const auto* field = object.if_contains(key);
  return field != nullptr && field->is_bool() && field->get_bool();
}

std::optional<std::int64_t> integer_at(const json::object& object, std::string_view key) {
  const auto* field = object.if_contains(key);
  if (field == nullptr) return std::nullopt;
  boost::system::error_code error;
  const auto number = field->to_number<std::int64_t>(error);
  return error ? std::nullopt : std::optional{number};
}

std::vector<std::string> texts_at(const json::object& object, std::string_view key) {
  std::vector<std::string> texts;
  for (const auto& item : array_at(object, key)) {
    if (item.is_string()) texts.emplace_back(item.get_string());
  }
  return texts;
}

const json::object& object_at(const json::object& object, std::string_view key) {
  static const json::object kEmpty;
  const auto* field = object.if_contains(key);
  return field != nullptr && field->is_object() ? field->get_object() : kEmpty;
}

const json::array& array_at(const json::object& object, std::string_view key) {
  static const json::array kEmpty;
  const auto* field = object.if_contains(key);
  return field != nullptr && field->is_array() ? field->get_array() : kEmpty;
}

json::array to_array(const std::vector<std::string>& texts) {
  json::array array;
  array.reserve(texts.size());
  for (const auto& text : texts) array.emplace_back(text);
  return array;
}

}  // namespace sshgate
