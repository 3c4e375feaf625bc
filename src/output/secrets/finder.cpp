#include "output/secrets/finder.hpp"

#include <re2/re2.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "output/secrets/characters.hpp"
#include "output/secrets/command_lines.hpp"
#include "output/secrets/private_keys.hpp"

namespace sshgate::output {
namespace {

// Masking a shorter line of a secret, such as "}," in a JSON key file, would garble all output.
constexpr std::size_t kShortestSecretLine = 6;
// A longer secret is looked for in pieces, so that no match outgrows a stream's window.
constexpr std::size_t kLongestSecretPiece = 2048;

std::vector<std::string> searchable_pieces(const std::vector<std::string>& secrets) {
  std::vector<std::string> pieces;
  for (const auto& secret : secrets) {
    const auto lines = split(trim(secret), '\n');
    const auto shortest = lines.size() > 1 ? kShortestSecretLine : LiteralScanner::kShortestLiteral;
    for (auto line : lines) {
      line = trim(line);
      if (line.size() < shortest || (lines.size() > 1 && line.starts_with("-----"))) continue;
      const std::size_t size = std::min(line.size(), kLongestSecretPiece);
      for (std::size_t at = 0; at < line.size(); at += size) {
        pieces.emplace_back(line.substr(std::min(at, line.size() - size), size));
      }
    }
  }
  return pieces;
}

std::vector<std::string> literals_with(const std::vector<std::string>& secrets) {
  std::vector<std::string> literals;
  for (const auto& shape : built_in_shapes()) literals.push_back(shape.literal);
  literals.insert(literals.end(), secrets.begin(), secrets.end());
  return literals;
}

// Three letters occur inside other words, and in any large binary, by chance.
bool is_known_secret(const Sighting& seen, std::string_view secret, bool binary) {
  if (seen.text.substr(seen.begin, secret.size()) != secret) return false;
  return secret.size() > LiteralScanner::kShortestLiteral ||
         (!binary && !is_alphanumeric(char_at(seen.text, seen.begin - 1)) &&
          !is_alphanumeric(char_at(seen.text, seen.end)));
}

std::vector<Span> merged(std::vector<Span> spans) {
  std::ranges::sort(spans, {}, &Span::begin);
  std::vector<Span> apart;
  for (const Span span : spans) {
    if (!apart.empty() && span.begin <= apart.back().end) {
      apart.back().end = std::max(apart.back().end, span.end);
    } else {
      apart.push_back(span);
    }
  }
  return apart;
}

}  // namespace

Result<SecretFinder::Patterns> SecretFinder::compile(const std::vector<std::string>& patterns) {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_never_nl(true);
  Patterns compiled;
  for (const auto& pattern : patterns) {
    const auto& added = compiled.emplace_back(std::make_shared<RE2>("(?m)" + pattern, options));
    if (!added->ok()) {
      return fail(ErrorCode::invalid,
                  "the redaction pattern " + quote(pattern) + " is not valid: " + added->error(),
                  "mend output.redact in policy.yaml");
    }
  }
  return compiled;
}

SecretFinder::SecretFinder(Patterns patterns, const std::vector<std::string>& secrets)
    : patterns_(std::move(patterns)),
      secrets_(searchable_pieces(secrets)),
      scanner_(literals_with(secrets_)) {}

std::vector<Span> SecretFinder::find(std::string_view text, ScanState& state, TextKind kind) const {
  if (state.binary && secrets_.empty()) return {};
  const auto& shapes = built_in_shapes();
  std::vector<Span> spans;
  KeyEnd key;
  if (state.in_private_key && !state.binary) key = find_key_body(text, 0, spans);
  std::size_t masked_until = 0;
  // A command is searched whole, below.
  std::size_t examined_until = kind == TextKind::command ? text.size() : 0;
  for (const auto& hit : scanner_.scan(text)) {
    const Sighting seen{text, hit.begin, hit.end, kind};
    if (hit.literal >= shapes.size()) {
      if (is_known_secret(seen, secrets_[hit.literal - shapes.size()], state.binary)) {
        spans.push_back({hit.begin, hit.end});
      }
    } else if (state.binary) {
      continue;
    } else if (shapes[hit.literal].kind == Shape::Kind::private_key) {
      const auto body = hit.begin >= key.at ? key_body_after(seen) : std::nullopt;
      if (body) key = find_key_body(text, *body, spans);
    } else if (shapes[hit.literal].kind == Shape::Kind::program) {
      if (hit.begin >= examined_until) {
        examined_until = find_passwords_in_line(shapes[hit.literal], seen, spans);
      }
    } else if (hit.end >= masked_until) {
      if (const auto span = secret_at(shapes[hit.literal], seen)) {
        spans.push_back(*span);
        masked_until = span->end;
      }
    }
  }
  state.in_private_key = key.open;
  if (!state.binary) {
    find_url_passwords(text, spans);
    find_patterns(text, spans);
  }
  if (kind == TextKind::command) find_password_arguments(text, spans);
  return merged(std::move(spans));
}

void SecretFinder::find_patterns(std::string_view text, std::vector<Span>& spans) const {
  const re2::StringPiece whole{text.data(), text.size()};
  for (const auto& pattern : patterns_) {
    re2::StringPiece match;
    for (std::size_t at = 0;
         at < text.size() && pattern->Match(whole, at, text.size(), RE2::UNANCHORED, &match, 1);) {
      const auto begin = static_cast<std::size_t>(match.data() - text.data());
      if (!match.empty()) spans.push_back({begin, begin + match.size()});
      at = begin + std::max<std::size_t>(match.size(), 1);
    }
  }
}

std::size_t SecretFinder::settled_length(std::string_view line) const {
  const std::size_t word = skip_back(line, line.size(), is_visible);
  // A prompt ends in a blank or a sign, so this holds none back.
  std::size_t settled = !patterns_.empty() && is_name(char_at(line, line.size() - 1))
                            ? skip_back(line, line.size(), is_name)
                            : line.size();
  const auto& shapes = built_in_shapes();
  for (const auto& hit : scanner_.scan(line.substr(word))) {
    if (hit.literal >= shapes.size()) continue;
    const Shape& shape = shapes[hit.literal];
    const auto rest = line.substr(word + hit.end);
    if (shape.kind == Shape::Kind::token && std::ranges::all_of(rest, shape.body.accepts) &&
        line.substr(word + hit.begin).starts_with(shape.literal)) {
      settled = std::min(settled, word + hit.begin);
    }
  }
  settled = std::min(settled, url_password_start(line).value_or(settled));
  for (const std::string_view secret : secrets_) {
    for (std::size_t size = std::min(secret.size() - 1, line.size()); size >= 2; --size) {
      if (line.ends_with(secret.substr(0, size))) settled = std::min(settled, line.size() - size);
    }
  }
  return settled;
}

}  // namespace sshgate::output
