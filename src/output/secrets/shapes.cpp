#include "output/secrets/shapes.hpp"

#include "base/text.hpp"
#include "output/secrets/assignments.hpp"
#include "output/secrets/characters.hpp"
#include "output/secrets/command_lines.hpp"
#include "output/secrets/keywords.hpp"

namespace sshgate::output {
namespace {

bool is_url_authority(char c) { return c != '/' && c != '"' && is_visible(c); }
bool is_dotted_name(char c) { return is_name(c) || c == '.'; }
bool is_upper_or_digit(char c) { return is_upper(c) || is_digit(c); }
bool is_url_path(char c) { return is_name(c) || c == '/'; }

std::vector<Shape> list_shapes() {
  std::vector<Shape> shapes;
  const auto add = [&](Shape::Kind kind, std::initializer_list<const char*> literals,
                       TokenBody body = {}) {
    for (const char* literal : literals) shapes.push_back({literal, kind, body});
  };
  using enum Shape::Kind;
  add(token, {"AKIA", "ASIA"}, {16, is_upper_or_digit});
  add(token, {"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"}, {20, is_word});
  add(token, {"npm_", "hf_", "dop_v1_", "shpat_"}, {30, is_alphanumeric});
  add(token, {"sk_live_", "rk_live_", "sk_test_", "whsec_"}, {16, is_alphanumeric});
  add(token, {"sk-", "AIza", "GOCSPX-", "pypi-AgE", "dckr_pat_", "tskey-"}, {20, is_name});
  add(token, {"xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-"}, {16, is_name});
  add(token, {"glpat-", "glrt-", "hvs.", "ya29."}, {20, is_dotted_name});
  add(token, {"eyJ", "SG."}, {40, is_dotted_name});
  add(token, {"AGE-SECRET-KEY-"}, {40, is_upper_or_digit});
  add(token, {"b3BlbnNzaC1rZXktdjE"}, {20, is_base64});  // An OpenSSH key without its header.
  add(token, {"hooks.slack.com/services/"}, {20, is_url_path});
  add(private_key, {"PRIVATE KEY", "Private-Lines:"});
  add(password_name, {"password", "passwd", "passphrase", "_pass", "pass=", "_pwd",
                      "pwd=", "requirepass", "identified by", "bindpw", "rootpw"});
  for (const char* name : programs_given_passwords()) shapes.push_back({name, program});
  add(secret_name, {"secret", "token", "authorization", "bearer "});
  // Most things called "key" are no secret.
  for (const std::string kind :
       {"api", "access", "secret", "private", "signing", "encryption", "master", "app", "account",
        "license", "auth", "client", "shared"}) {
    for (const char* ending : {"key", "_key", "-key"})
      shapes.push_back({kind + ending, secret_name});
  }
  return shapes;
}

// What a word that merely begins like a token lacks.
bool looks_generated(std::string_view prefix, std::string_view body) {
  if (body.size() >= kSurelySecretBytes) return true;
  if (prefix == "eyJ" || prefix == "SG.") return body.find('.') != std::string_view::npos;
  if (prefix != "sk-") return true;
  std::size_t run = 0;
  return std::ranges::any_of(body, [&](char c) { return (run = c == '-' ? 0 : run + 1) >= 16; });
}

std::optional<Span> token_at(const Shape& shape, const Sighting& seen) {
  const auto text = seen.text;
  if (text.substr(seen.begin, seen.end - seen.begin) != shape.literal) return std::nullopt;
  // A letter may also be the end of "\n", "%3D" or a colour code, so long prefixes need no border.
  const bool ambiguous = shape.literal.size() == 3 || shape.body.accepts == is_upper_or_digit ||
                         shape.literal == "AIza";
  if (ambiguous && is_alphanumeric(char_at(text, seen.begin - 1)) &&
      char_at(text, seen.begin - 2) != '\\' && !follows_escape(text, seen.begin)) {
    return std::nullopt;
  }
  const std::size_t end = skip(text, seen.end, shape.body.accepts);
  const auto body = text.substr(seen.end, end - seen.end);
  if (body.size() < shape.body.shortest || !looks_generated(shape.literal, body)) {
    return std::nullopt;
  }
  return Span{seen.begin, end};
}

// A slash should end the authority, but people write one in a password all the same. What tells
// `user:pa/ss@host` from `host:8080/@user` is that a port is a number.
std::optional<std::size_t> slashed_password_start(std::string_view text) {
  const std::size_t earliest = text.size() - std::min(text.size(), 2 * kSurelySecretBytes);
  const std::size_t word = earliest + skip_back(text.substr(earliest), text.size() - earliest,
                                                [](char c) { return c != '"' && is_visible(c); });
  const auto url = text.substr(word);
  const std::size_t scheme_end = url.rfind("://");
  if (scheme_end == std::string_view::npos || url.substr(0, scheme_end).ends_with("file")) {
    return std::nullopt;
  }
  const auto rest = url.substr(scheme_end + 3);
  const std::size_t colon = rest.find(':');
  if (colon >= rest.find('/') || rest.starts_with('[') || rest.starts_with("git@")) {
    return std::nullopt;
  }
  const auto password = rest.substr(colon + 1);
  const auto port = password.substr(0, password.find_first_of("/,"));
  const bool is_port =
      !port.empty() &&
      ((port.size() <= 5 && std::ranges::all_of(port, is_digit)) || is_placeholder(port));
  const bool reached_host = contains(password.substr(0, password.rfind('/')), "@");
  if (is_port || reached_host) return std::nullopt;
  return text.size() - password.size();
}

}  // namespace

const std::vector<Shape>& built_in_shapes() {
  static const std::vector<Shape> kShapes = list_shapes();
  return kShapes;
}

std::optional<Span> secret_at(const Shape& shape, const Sighting& seen) {
  switch (shape.kind) {
    case Shape::Kind::token:
      return token_at(shape, seen);
    case Shape::Kind::password_name:
      if (const auto span = keyword_password_at(shape, seen)) return span;
      [[fallthrough]];
    case Shape::Kind::secret_name:
      return assigned_secret_at(shape, seen);
    case Shape::Kind::private_key:
    case Shape::Kind::program:
      break;
  }
  return std::nullopt;
}

void find_url_passwords(std::string_view text, std::vector<Span>& spans) {
  for (std::size_t at = 0; (at = text.find('@', at)) != std::string_view::npos; ++at) {
    // The password may hold an "@" too: the last one ends it.
    const std::size_t authority_end = skip(text, at, is_url_authority);
    at = text.substr(0, authority_end).rfind('@');
    const auto begin = url_password_start(text.substr(0, at));
    if (begin && !is_placeholder(text.substr(*begin, at - *begin))) spans.push_back({*begin, at});
    at = authority_end - 1;
  }
}

std::optional<std::size_t> url_password_start(std::string_view word) {
  const std::size_t user = skip_back(word, word.size(), is_url_authority);
  if (!word.substr(0, user).ends_with("://")) {
    return char_at(word, user - 1) == '/' ? slashed_password_start(word) : std::nullopt;
  }
  const std::size_t colon = word.find(':', user);
  if (colon == std::string_view::npos) return std::nullopt;
  return colon + 1;
}

}  // namespace sshgate::output
