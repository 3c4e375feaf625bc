#include "output/secrets/assignments.hpp"

#include "base/text.hpp"
#include "output/redaction.hpp"
#include "output/secrets/characters.hpp"

namespace sshgate::output {
namespace {

constexpr std::size_t kLongestName = 80;

struct Assignment {
  std::string_view text;
  std::string name;  // In lower case.
  char before_name = '\n';
  bool is_password = false;
  bool is_command = false;
  char separator = ' ';
  bool spaced = false;  // A blank follows the separator.
};

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view listed) {
    return word.size() == listed.size() && ends_with_folded(word, listed);
  });
}

bool is_escape_parameter(char c) { return is_digit(c) || c == ';'; }

// Colour codes, as `grep --color` and `jq -C` put them between a name and its value.
std::size_t skip_escapes(std::string_view text, std::size_t at) {
  while (char_at(text, at) == '\x1b' && char_at(text, at + 1) == '[') {
    const std::size_t last = skip(text, at + 2, is_escape_parameter);
    if (!is_letter(char_at(text, last))) break;
    at = last + 1;
  }
  return at;
}

std::size_t skip_blanks(std::string_view text, std::size_t at) {
  return skip_escapes(text, skip(text, skip_escapes(text, at), is_blank));
}

// 1 for a quote, 2 for one escaped inside another string, else 0.
std::size_t quote_width(std::string_view text, std::size_t at) {
  if (is_quote(char_at(text, at))) return 1;
  return char_at(text, at) == '\\' && is_quote(char_at(text, at + 1)) ? 2 : 0;
}

// DB_PASSWORD_PROD holds a password; PASSWORD_FILE and PasswordAuthentication do not.
bool keeps_meaning(std::string_view suffix) {
  suffix.remove_prefix(skip(suffix, 0, [](char c) { return c == '_' || c == '-'; }));
  return std::ranges::all_of(suffix, is_digit) ||
         is_one_of(suffix, {"prod", "production", "dev", "staging", "test", "old", "new", "value",
                            "base", "data", "b64", "base64", "confirm", "confirmation"});
}

// Longer words that only end like a secret's name.
bool names_a_secret(std::string_view literal, std::string_view stem) {
  const auto ends_in = [&](std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](auto ending) { return stem.ends_with(ending); });
  };
  if (literal == "pass=") return !ends_in({"by", "com", "sur", "multi", "low", "high", "band"});
  if (literal == "_pass") return !ends_in({"proxy", "cgi", "uwsgi", "grpc", "first", "ask"});
  if (literal == "token") return !ends_in({"next", "next_", "page", "page_", "continuation"});
  return !ends_in({"no"});  // NOPASSWD: in sudoers.
}

std::optional<Span> quoted_value(std::string_view text, std::size_t at) {
  const std::size_t width = quote_width(text, at);
  const auto closing = text.substr(at, width);
  const std::size_t begin = at + width;
  // In `"password: " + x` the quote closes a string instead of opening one.
  if (contains(" ,);", text.substr(begin, 1))) return std::nullopt;
  std::size_t end = begin;
  while (char_at(text, end) != '\n' && text[end] != '\r' && text.substr(end, width) != closing) {
    end += text[end] == '\\' && is_visible(char_at(text, end + 1)) ? 2 : 1;
  }
  if (is_placeholder(text.substr(begin, end - begin))) return std::nullopt;
  return Span{begin, end};
}

// `&`, `;` and `,` may be part of a password, unless another field or nothing follows.
std::size_t end_of_bare_value(std::string_view text, std::size_t at) {
  for (; is_visible(char_at(text, at)) && quote_width(text, at) == 0; ++at) {
    if (text[at] != '&' && text[at] != ';' && text[at] != ',') continue;
    const char next = char_at(text, at + 1);
    const bool field_follows = is_letter(next) && char_at(text, skip(text, at + 1, is_name)) == '=';
    if (field_follows || !is_visible(next) || is_quote(next) || next == '&') break;
  }
  return at;
}

bool is_path(const Assignment& assignment, std::string_view value) {
  if (value.starts_with("~/") || value.starts_with("./") || value.starts_with("../")) return true;
  // Base64 may begin with a slash too.
  return value.starts_with('/') && (assignment.name.ends_with("pwd") || contains(value, ".") ||
                                    std::ranges::none_of(value, is_upper));
}

// A call, an index, a member, or a variable in a statement or argument list.
bool is_code(const Assignment& assignment, std::string_view value, char after) {
  const auto path = value.substr(0, skip(value, value.starts_with('$') ? 1 : 0, [](char c) {
                                   return is_letter(c) || contains("_.:->&?", {&c, 1});
                                 }));
  if (path.empty()) return false;
  if (path.size() < value.size()) return contains("([{<", value.substr(path.size(), 1));
  const bool member = contains(path, ".") || contains(path, "->") || contains(path, "::");
  if (assignment.before_name == '.' && assignment.spaced && contains(assignment.name, path)) {
    return true;
  }
  if (assignment.spaced && assignment.separator == '=' && assignment.name.ends_with("token"))
    return true;
  if (assignment.spaced) return member || after == ';' || after == ',' || after == ')';
  return (after == ',' || after == ')') && (member || assignment.name == path);
}

bool is_prose(const Assignment& assignment, std::string_view value, std::size_t end) {
  return assignment.spaced && std::ranges::all_of(value, is_letter) &&
         char_at(assignment.text, end) == ' ' && is_visible(char_at(assignment.text, end + 1)) &&
         !contains("#;", assignment.text.substr(end + 1, 1));
}

std::optional<Span> bare_value(const Assignment& assignment, std::size_t begin) {
  const auto text = assignment.text;
  if (contains("{[(<|>`", text.substr(begin, 1))) return std::nullopt;
  std::size_t end = end_of_bare_value(text, begin);
  if (end - begin >= kSurelySecretBytes) return Span{begin, end};
  if (text.substr(begin, end - begin).ends_with("):")) --end;
  while (end > begin && contains(")]}", text.substr(end - 1, 1))) --end;
  const auto value = text.substr(begin, end - begin);
  const bool is_count =
      std::ranges::all_of(value, is_digit) && value.size() < (assignment.is_password ? 4U : 8U);
  if (is_count || is_placeholder(value) || value.starts_with("${") ||
      is_one_of(value,
                {"yes",     "no",       "true",     "false",    "null",      "none",  "nil",
                 "on",      "off",      "required", "optional", "undefined", "str",   "string",
                 "bytes",   "bool",     "int",      "files",    "compat",    "await", "new",
                 "enabled", "disabled", "read",     "write"}) ||
      is_path(assignment, value)) {
    return std::nullopt;
  }
  if (!assignment.is_command &&
      (is_code(assignment, value, char_at(text, end)) || is_prose(assignment, value, end))) {
    return std::nullopt;
  }
  return Span{begin, end};
}

std::optional<Span> value_at(const Assignment& assignment, std::size_t at) {
  return quote_width(assignment.text, at) > 0 ? quoted_value(assignment.text, at)
                                              : bare_value(assignment, at);
}

bool is_no_plain_word(std::string_view text, Span span) {
  const auto value = text.substr(span.begin, span.end - span.begin);
  return value.size() >= kSurelySecretBytes || std::ranges::any_of(value, is_digit);
}

// Authorization: Basic X
std::optional<Span> credentials_at(const Assignment& assignment, std::size_t at) {
  const auto text = assignment.text;
  const std::size_t scheme = at + quote_width(text, at);
  const std::size_t scheme_end = skip(text, scheme, is_letter);
  if (!is_one_of(text.substr(scheme, scheme_end - scheme), {"basic", "bearer", "token", "bot"})) {
    const auto value = value_at(assignment, at);
    return value && is_no_plain_word(text, *value) ? value : std::nullopt;
  }
  return bare_value({.text = text, .is_command = true}, skip_blanks(text, scheme_end));
}

// Whether a word of letters after `--password` is an argument, and not help or a sentence.
bool reads_as_argument(const Assignment& assignment, Span span) {
  const auto text = assignment.text;
  const auto value = text.substr(span.begin, span.end - span.begin);
  const std::size_t option = skip_back(text, skip_back(text, span.begin, is_blank), is_name);
  const char previous = char_at(text, skip_back(text, option, is_blank) - 1);
  const char next = char_at(text, skip(text, span.end, is_blank));
  return assignment.is_password && is_visible(previous) && previous != ',' && previous != '[' &&
         (next == '-' || !is_visible(next)) && !std::ranges::all_of(value, is_upper) &&
         !value.ends_with('.') && !is_one_of(value, {"option", "flag", "argument", "instead"});
}

// `--password X`, `requirepass X`, and SQL's `PASSWORD 'X'`.
std::optional<Span> value_after_blank(const Assignment& assignment, std::size_t at) {
  const auto text = assignment.text;
  if (assignment.name.starts_with("--")) {
    const auto value = char_at(text, at) == '-' ? std::nullopt : value_at(assignment, at);
    // In output this is more often a program's help.
    const bool is_secret = value && (assignment.is_command || is_no_plain_word(text, *value) ||
                                     reads_as_argument(assignment, *value));
    return is_secret ? value : std::nullopt;
  }
  const bool quoted = assignment.is_password && quote_width(text, at) > 0;
  return quoted || assignment.name == "requirepass" ? value_at(assignment, at) : std::nullopt;
}

// <password>X</password>
std::optional<Span> element_text(std::string_view text, std::size_t begin) {
  const std::size_t end = skip(text, begin, [](char c) { return c != '<' && c != '\n'; });
  if (text.substr(end, 2) != "</" || is_placeholder(text.substr(begin, end - begin))) {
    return std::nullopt;
  }
  return Span{begin, end};
}

std::optional<Span> value_after_name(Assignment& assignment, std::size_t name_end) {
  const auto text = assignment.text;
  if (assignment.before_name == '<' && char_at(text, name_end) == '>') {
    return element_text(text, name_end + 1);
  }
  std::size_t at = skip_escapes(text, name_end);
  const std::size_t closing = quote_width(text, at);
  at += closing + (closing > 0 && char_at(text, at + closing) == ']' ? 1 : 0);
  at = skip_blanks(text, at);
  const char separator = char_at(text, at);
  const char next = char_at(text, at + 1);
  if (separator == ',') {  // define('DB_PASSWORD', 'X')
    at = skip_blanks(text, at + 1);
    const bool defines = closing > 0 && is_upper(text[name_end - 1]) && quote_width(text, at) > 0;
    const auto value = defines ? quoted_value(text, at) : std::nullopt;
    return value && char_at(text, skip_blanks(text, value->end + 1)) == ')' ? value : std::nullopt;
  }
  if (separator != '=' && separator != ':') {
    return closing == 0 && at > name_end ? value_after_blank(assignment, at) : std::nullopt;
  }
  // A comparison, a scope, or the file name in "/etc/passwd:root".
  if (next == separator || (separator == ':' && assignment.before_name == '/')) return std::nullopt;
  at += next == '=' || next == '>' ? 2 : 1;
  assignment.separator = separator;
  assignment.spaced = is_blank(char_at(text, skip_escapes(text, at)));
  // `PASSWORD= command` and `password= user=x` assign nothing.
  if (separator == '=' && assignment.spaced && at == name_end + 1) return std::nullopt;
  at = skip_blanks(text, at);
  return assignment.name.ends_with("authorization") ? credentials_at(assignment, at)
                                                    : value_at(assignment, at);
}

}  // namespace

bool is_placeholder(std::string_view value) {
  const auto wrapped = [&](std::string_view open, char close) {
    return value.starts_with(open) && value.ends_with(close);
  };
  const bool variable =
      value.size() > 1 && value[0] == '$' &&
      (std::ranges::all_of(value.substr(1), [](char c) { return is_letter(c) || c == '_'; }) ||
       (value.size() == 2 && is_digit(value[1])));
  return variable || wrapped("${", '}') || value.starts_with("$(") || wrapped("{", '}') ||
         wrapped("<", '>') || value == "%s" || value.starts_with(kRedacted) ||
         std::ranges::all_of(value, [](char c) { return c == '*' || c == '.'; });
}

bool follows_escape(std::string_view text, std::size_t at) {
  if (!is_letter(char_at(text, at - 1))) return false;
  const std::size_t parameters = skip_back(text, at - 1, is_escape_parameter);
  return text.substr(0, parameters).ends_with("\x1b[");
}

std::optional<Span> assigned_secret_at(const Shape& shape, const Sighting& seen) {
  const auto text = seen.text;
  const std::string_view literal = shape.literal;
  if (literal == "bearer ") {
    const auto value = bare_value({.text = text, .is_command = true}, seen.end);
    const bool generated =
        value && value->end - value->begin >= 16 && is_no_plain_word(text, *value);
    return generated ? value : std::nullopt;
  }
  const std::size_t word_end = seen.end - (literal.ends_with('=') ? 1 : 0);
  const std::size_t name_end = skip(text.substr(0, word_end + kLongestName), word_end, is_name);
  // Most sightings are words in a sentence, and end here.
  const bool word_follows = char_at(text, name_end) == ' ' && is_word(char_at(text, name_end + 1));
  if (word_follows && char_at(text, seen.begin - 1) == ' ' && literal != "requirepass") {
    return std::nullopt;
  }
  const std::size_t earliest = seen.begin - std::min(seen.begin, kLongestName);
  const std::size_t name_begin =
      earliest + skip_back(text.substr(earliest), seen.begin - earliest, is_name);
  if (text.substr(0, name_begin).ends_with("::") ||
      !keeps_meaning(text.substr(word_end, name_end - word_end)))
    return std::nullopt;

  Assignment assignment{.text = text,
                        .name = to_lower(text.substr(name_begin, name_end - name_begin)),
                        .before_name = char_at(text, name_begin - 1),
                        .is_password = shape.kind == Shape::Kind::password_name,
                        .is_command = seen.kind == TextKind::command};
  const auto stem = std::string_view{assignment.name}.substr(0, seen.begin - name_begin);
  return names_a_secret(literal, stem) ? value_after_name(assignment, name_end) : std::nullopt;
}

}  // namespace sshgate::output
