// Expansions, assignments and redirects.

#include <algorithm>

#include <fmt/format.h>

#include "base/text.hpp"
#include "policy/analysis/variables.hpp"
#include "policy/analysis/walker.hpp"
#include "policy/catalogue/word_list.hpp"
#include "policy/shell/parse.hpp"

namespace sshgate::policy {
namespace {

using PieceKind = shell::Piece::Kind;

// As in `1<file >/dev/stdout`.
constexpr std::string_view kReopens = "an input on another descriptor can be reopened for writing";

std::string assignment_text(std::string_view name, const Value& value) {
  const std::string& first = value.patterns.front();
  return fmt::format("{}={}", name, has_wildcard(first) ? glob_of_pattern(first) : first);
}

bool sets_a_variable(std::string_view expression) {
  for (std::size_t at = expression.find('='); at != std::string_view::npos;
       at = expression.find('=', at + 1)) {
    const std::string_view before = expression.substr(0, at);
    const bool compares = before.ends_with('=') || before.ends_with('!') ||
                          (before.ends_with('<') && !before.ends_with("<<")) ||
                          (before.ends_with('>') && !before.ends_with(">>"));
    if (!compares && !expression.substr(at).starts_with("==")) return true;
  }
  return contains(expression, "++") || contains(expression, "--");
}

// Whether the text holds only numbers, operators and variables known to be numbers.
bool is_plain_arithmetic(std::string_view text, const Scope& scope) {
  if (sets_a_variable(text)) return false;
  while (!text.empty()) {
    const std::string_view token{text.begin(),
                                 std::ranges::find_if_not(text, shell::is_name_character)};
    if (token.empty() && !contains(" \t\n+-*/%()<>=!&|^~?:", text.substr(0, 1))) return false;
    const Value* value = scope.find(token);
    if (shell::is_name(token) && (value == nullptr || !value->is_number())) return false;
    text.remove_prefix(std::max<std::size_t>(token.size(), 1));
  }
  return true;
}

}  // namespace

Expansion Walker::expand(std::span<const shell::Word> words, const Context& context) {
  return {words, [&](const shell::Piece& piece) { return resolve(piece, context); }, budget_};
}

std::vector<Reading> Walker::readings(std::span<const shell::Word> words, const Context& context) {
  Expansion expansion = expand(words, context);
  std::vector<Reading> found = expansion.readings();
  if (expansion.has_irregular_braces()) {
    opaque(text_of(found.front().fields), "its braces are irregular or make too many words",
           context);
  }
  return found;
}

Value Walker::value_of(const shell::Word& word, const Context& context) {
  return expand({&word, 1}, context).value();
}

Value Walker::resolve(const shell::Piece& piece, const Context& context) {
  if (piece.kind == PieceKind::variable) return variable(piece, context);
  if (piece.kind == PieceKind::arithmetic) {
    arithmetic(piece, context);
    return Value::of({kDigits});
  }
  Context inside = context;
  inside.tested = true;
  inside.must_succeed = false;
  inside.wants_output = piece.kind == PieceKind::substitution;
  inside.input = nullptr;
  inside.is_fed = context.is_fed || piece.source.starts_with('>');
  const Scope::Mark mark = context.scope->mark();
  Value output = walk(piece.body.front(), inside);
  context.scope->undo(mark);
  return inside.wants_output ? output : Value::of(std::string{kProcessPath});
}

Value Walker::variable(const shell::Piece& piece, const Context& context) {
  const Value* known = context.scope->find(piece.text);
  std::optional<Value> value = known != nullptr ? *known : inherited_value(piece.text);
  if (!value) {
    emit({.text = std::string{piece.source.substr(0, 200)},
          .why_not = "a variable from the environment may hold a secret",
          .effect = "uses the variable " + piece.text},
         context);
    value = Value::unknown();
  }
  if (piece.operation.empty()) return *value;

  bool is_plain = true;
  Value operand = Value::of("");
  for (const shell::Piece& inner : piece.inner) {
    is_plain = is_plain && piece.inner.size() == 1 && (piece.quoted || !inner.quoted);
    operand = inner.kind == PieceKind::text ? Value::of(inner.text) : resolve(inner, context);
  }
  if (piece.operation == shell::kLength) return Value::of({kDigits});
  if (!is_plain || !is_listed(piece.operation, ":- - :? ?")) return Value::unknown();
  if (piece.operation.ends_with('-')) value->add(operand);
  return *value;
}

// bash evaluates what a variable holds as an expression in turn, and runs any $( ) in a subscript.
void Walker::arithmetic(const shell::Piece& piece, const Context& context) {
  bool is_plain = true;
  for (const shell::Piece& inner : piece.inner) {
    if (inner.kind != PieceKind::text) {
      is_plain = resolve(inner, context).is_number() && is_plain;
      continue;
    }
    // A name or an operator that runs on into an expansion may become another one.
    const char last = inner.text.empty() ? ' ' : inner.text.back();
    const bool runs_on = &inner != &piece.inner.back() && shell::is_name_character(last);
    is_plain = is_plain && !runs_on && is_plain_arithmetic(inner.text, *context.scope);
  }
  if (!is_plain)
    opaque(piece.source, "arithmetic on a value that is not known can run code", context);
}

void Walker::note_origin(std::string_view name, std::string_view source) {
  constexpr std::size_t kMaxOriginBytes = 200;
  std::string origin{origin_of(source)};
  if (origin.size() <= kMaxOriginBytes && is_listed(origin, "$(* `* \"$(*")) {
    origins_.insert_or_assign(std::string{name}, std::move(origin));
  }
}

// The word itself, unless it is one variable whose origin is known.
std::string_view Walker::origin_of(std::string_view word) const {
  if (!word.starts_with('$')) return word;
  const bool has_braces = word.starts_with("${") && word.ends_with('}');
  const auto found = origins_.find(has_braces ? word.substr(2, word.size() - 3) : word.substr(1));
  return found == origins_.end() ? word : found->second;
}

void Walker::assign(std::string_view name, Value value, const Context& context) {
  origins_.erase(std::string{name});
  if (is_heeded_variable(name) || is_harmless_export(name, Value::of(""))) {
    export_variable(name, value, context);
  }
  const bool is_the_shells = name == Scope::kDirectory || name == "_";
  context.scope->set(name, is_the_shells ? Value::unknown() : std::move(value));
}

void Walker::export_variable(std::string_view name, const Value& value, const Context& context) {
  Step step{.kind = Step::Kind::assignment, .text = assignment_text(name, value)};
  step.has_unknown_words = value.patterns.size() > 1 || has_wildcard(value.patterns.front());
  if (!is_harmless_export(name, value)) {
    step.why_not = fmt::format("{} can change what programs do", name);
    step.effect = "sets " + step.text;
  }
  emit(std::move(step), context);
}

// Returns whether the field is NAME=value.
bool Walker::export_field(const Field& field, const Context& context) {
  const std::size_t equals = field.pattern.find('=');
  if (equals == std::string::npos) return false;
  const std::string name = field.pattern.substr(0, equals);
  if (has_wildcard(name) || field.many || field.is_split) {
    opaque(field.written, "the variable that it sets is not known", context);
  } else {
    export_variable(name, Value::of(field.pattern.substr(equals + 1)), context);
  }
  return true;
}

FileUse Walker::file_use(const Field& path, std::optional<PathUse> use, const Context& context) {
  FileUse file{.written = path.written, .use = use};
  const bool is_anchored = path.pattern.starts_with('/') || path.pattern.starts_with('~');
  for (const std::string& directory : context.scope->directory().patterns) {
    std::vector<PathPattern> places = places_of(path.pattern, directory);
    budget_.spend(path.pattern.size() + (is_anchored ? 0 : directory.size()));
    if (places.empty() || budget_.is_spent()) {
      file.places.clear();
      break;
    }
    std::ranges::move(places, std::back_inserter(file.places));
    if (is_anchored) break;
  }
  return file;
}

void Walker::redirect(const shell::Redirect& redirect, const Context& context) {
  if (redirect.kind == shell::Redirect::Kind::duplicate) {
    if (redirect.target->source.starts_with('0'))
      opaque(redirect.operation, std::string{kReopens}, context);
    return;
  }
  if (redirect.kind == shell::Redirect::Kind::here) {
    for (const shell::Piece& piece : redirect.target->pieces) {
      if (piece.kind != PieceKind::text) static_cast<void>(resolve(piece, context));
    }
    return;
  }
  const shell::Word& word = *redirect.target;
  const bool is_process = word.pieces.size() == 1 && word.pieces.front().kind == PieceKind::process;
  for (const Reading& reading : readings({&word, 1}, context)) {
    if (is_process) return;
    Context inside = context;
    inside.aside = context.aside || reading.aside;
    // dash neither splits the word nor matches it against files.
    const bool is_one = reading.fields.size() == 1 && !reading.fields.front().is_split;
    if (reading.fields.empty()) continue;
    redirect_to(redirect,
                is_one ? reading.fields.front()
                       : Field{.pattern = {kAnything}, .written = std::string{word.source}},
                inside);
  }
}

void Walker::redirect_to(const shell::Redirect& redirect, const Field& target,
                         const Context& context) {
  const bool writes = redirect.kind == shell::Redirect::Kind::write;
  if (target.pattern == "/dev/null" ||
      (writes && is_listed(target.pattern, "/dev/stdout /dev/stderr")))
    return;
  Step step{.kind = Step::Kind::file,
            .text = fmt::format("{} {}", redirect.operation, target.written)};
  step.files.push_back(file_use(target, writes ? PathUse::write : PathUse::read, context));
  const PathPattern path = components_of(target.pattern);
  const bool may_connect =
      may_reach(path, {"dev", "tcp"}, false) || may_reach(path, {"dev", "udp"}, false);
  if (may_connect && !target.is_unknown()) {
    step.kind = Step::Kind::opaque;
    step.why_not = "bash opens a network connection for this path";
    step.effect = "connects to " + target.written;
  } else if (writes) {
    step.why_not = "it writes a file";
    step.effect =
        (redirect.operation.ends_with(">>") ? "appends to " : "overwrites ") + target.written;
    step.guard = guard_for_write(target.argument(), context.scope->directory().patterns.front());
    if (redirect.operation.ends_with("<>"))
      step.files.push_back(file_use(target, PathUse::read, context));
  } else if (redirect.operation != "<" && redirect.operation != "0<") {
    step.kind = Step::Kind::opaque;
    step.why_not = kReopens;
  }
  emit(std::move(step), context);
}

}  // namespace sshgate::policy
