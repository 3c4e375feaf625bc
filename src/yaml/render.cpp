#include "yaml/render.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/utf8.hpp"

namespace sshgate::yaml {
namespace {

// Whether some reader of YAML would take it for a null, a boolean or a number.
bool looks_typed(std::string_view text) {
  constexpr std::array<std::string_view, 7> kWords = {"null", "true", "false", "yes",
                                                      "no",   "on",   "off"};
  const std::string lower = to_lower(text);
  return std::ranges::find(kWords, lower) != kWords.end() ||
         (lower.front() <= '9' && std::ranges::count(lower, '.') < 2 &&
          lower.find_first_not_of("0123456789.:_+-eox") == std::string::npos);
}

bool may_be_plain(std::string_view text) {
  const auto is_in = [](std::string_view marks) {
    return [marks](unsigned char byte) {
      return byte >= 0x80 || std::isalnum(byte) != 0 ||
             marks.find(static_cast<char>(byte)) != std::string_view::npos;
    };
  };
  return !text.empty() && (is_in("/_")(text.front()) || text.starts_with("~/")) &&
         std::ranges::all_of(text, is_in("._/-@+~:= ")) && !text.ends_with(' ') &&
         !text.ends_with(':') && !contains(text, ": ") && !looks_typed(text);
}

std::string double_quoted(std::string_view text) {
  std::string quoted = "\"";
  for (std::size_t index = 0; index < text.size();) {
    const auto lead = static_cast<unsigned char>(text[index++]);
    unsigned code = lead & (lead >= 0xF0   ? 0x07U
                            : lead >= 0xE0 ? 0x0FU
                            : lead >= 0xC0 ? 0x1FU
                                           : 0x7FU);
    for (; index < text.size() && is_utf8_continuation(text[index]); ++index) {
      code = (code << 6U) | (static_cast<unsigned char>(text[index]) & 0x3FU);
    }
    if (code == '"' || code == '\\') quoted += '\\';
    quoted += code == '\n'                 ? "\\n"
              : code >= ' ' && code <= '~' ? std::string(1, static_cast<char>(code))
              : code <= 0xFFFF             ? fmt::format("\\u{:04x}", code)
                                           : fmt::format("\\U{:08x}", code);
  }
  return quoted + '"';
}

std::string scalar_for(std::string_view text) {
  if (printable(text) != text) return double_quoted(text);
  if (may_be_plain(text)) return std::string{text};
  std::string quoted = "'";
  for (const char byte : text) quoted.append(byte == '\'' ? 2 : 1, byte);
  return quoted + '\'';
}

}  // namespace

bool suits_one_line(const json::value& value) {
  if (value.is_object()) return value.get_object().empty();
  return !value.is_array() || std::ranges::all_of(value.get_array(), &json::value::is_primitive);
}

std::string on_one_line(const json::value& value) {
  if (value.is_string()) return scalar_for(value.get_string());
  if (value.is_primitive()) return to_json(value);
  std::vector<std::string> parts;
  if (value.is_array()) {
    for (const auto& item : value.get_array()) parts.push_back(on_one_line(item));
    return '[' + join(parts, ", ") + ']';
  }
  for (const auto& entry : value.get_object()) {
    parts.push_back(scalar_for(entry.key()) + ": " + on_one_line(entry.value()));
  }
  return '{' + join(parts, ", ") + '}';
}

std::string as_lines(const json::value& collection, std::size_t indent) {
  const std::string margin(indent, ' ');
  std::string lines;
  if (collection.is_array()) {
    for (const auto& item : collection.get_array()) {
      lines += margin + "- ";
      lines += suits_one_line(item) ? on_one_line(item) + '\n'
                                    : as_lines(item, indent + 2).substr(indent + 2);
    }
    return lines;
  }
  for (const auto& entry : collection.get_object()) {
    lines += margin + scalar_for(entry.key()) + ':';
    lines += suits_one_line(entry.value()) ? ' ' + on_one_line(entry.value()) + '\n'
                                           : '\n' + as_lines(entry.value(), indent + 2);
  }
  return lines;
}

}  // namespace sshgate::yaml
