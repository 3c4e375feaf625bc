// What follows $, and backquotes.

#include <algorithm>
#include <array>
#include <utility>

#include "policy/shell/parser.hpp"

namespace sshgate::policy::shell {
namespace {

// Longer ones first. dash refuses those after "%", and runs nothing.
constexpr std::array<std::string_view, 17> kParameterOperations = {
    ":-", ":+", ":?", ":=", "-", "+", "?", "=", "##", "#", "%%", "%", "/", "^^", "^", ",,", ","};

bool is_special_parameter(char c) {
  return std::string_view{"@*#?-$!"}.find(c) != std::string_view::npos;
}

}  // namespace

void Parser::dollar(std::vector<Piece>& pieces, Quoting quoting) {
  const std::size_t start = at_++;
  const bool quoted = quoting == Quoting::double_quotes || quoting == Quoting::here_document;
  Piece piece{.kind = Piece::Kind::variable, .quoted = quoted};
  count_word();
  if (take("((")) {
    arithmetic(piece);
  } else if (take("(")) {
    piece.kind = Piece::Kind::substitution;
    substitution(piece);
  } else if (take("{")) {
    braced_parameter(piece);
  } else if (!quoted && take("'")) {
    doubt("bash and dash read $'...' differently");
    while (!at_end() && peek() != '\'')
      at_ = std::min(at_ + (peek() == '\\' ? 2 : 1), text_.size());
    add_text(pieces, since(start + 2), true);
    return expect("'");
  } else {
    piece.text = parameter_name(false);
    if (sees("\\\n") && peek(2) != ' ' && peek(2) != '\t') {
      doubt("a backslash joins two lines in the middle of an expansion");
    }
    if (piece.text == "$" && (peek() == '(' || peek() == '{')) doubt("$$ stands before a bracket");
    if (piece.text.empty()) {
      if (peek() == '[') doubt("$[ ] is arithmetic only in bash");
      if (!quoted && peek() == '"') doubt("bash and dash read $\"...\" differently");
      return add_text(pieces, "$", quoted);
    }
  }
  piece.source = since(start);
  pieces.push_back(std::move(piece));
}

std::string_view Parser::parameter_name(bool braced) {
  const std::size_t start = at_;
  if (is_digit(peek())) {
    do ++at_;
    while (braced && is_digit(peek()));
  } else if (is_special_parameter(peek())) {
    ++at_;
  } else {
    while (is_name_character(peek())) ++at_;
  }
  return since(start);
}

void Parser::braced_parameter(Piece& piece) {
  if (peek() == '#' && is_name_character(peek(1))) {
    ++at_;
    piece.operation = kLength;
  }
  piece.text = parameter_name(true);
  if (!piece.text.empty() && take("}")) return;

  const bool takes_operation =
      piece.operation.empty() && !piece.text.empty() && is_name_character(piece.text.front());
  const auto* found = std::ranges::find_if(kParameterOperations,
                                           [&](std::string_view known) { return take(known); });
  piece.operation = found == kParameterOperations.end() ? ":" : *found;
  if (found == kParameterOperations.end()) {
    // An offset is arithmetic, so only digits are safe there.
    const bool is_slice = peek() == ':';
    while (peek() == ':' || is_digit(peek())) ++at_;
    if (!is_slice || peek() != '}') doubt("this form of ${ } can evaluate a value as code");
  }
  if (!takes_operation) doubt("this form of ${ } can evaluate a value as code");
  if (piece.operation.ends_with('=')) doubt("${name=value} sets a variable");

  for (descend(); !at_end() && peek() != '}';) {
    // Shells disagree on quotes here, above all when the whole is itself quoted.
    const bool is_quoting = peek() == '\'' || peek() == '"' || peek() == '\\' || peek() == '`';
    if ((piece.quoted && is_quoting) || peek() == '{' || sees("<(") || sees(">(")) {
      doubt("shells read quotes and brackets inside ${ } differently");
    }
    if (piece.quoted && (peek() == '\'' || peek() == '$')) {
      quoted_piece(piece.inner, Quoting::double_quotes);
    } else {
      word_piece(piece.inner, Quoting::operand);
    }
  }
  --progress_.depth;
  expect("}");
}

void Parser::arithmetic(Piece& piece) {
  piece.kind = Piece::Kind::arithmetic;
  std::size_t open = 0;
  for (descend(); !at_end() && (open > 0 || peek() != ')');) {
    if (peek() == '(') ++open;
    if (peek() == ')') --open;
    if (peek() == '"' || peek() == '\'' || peek() == '\\') doubt("arithmetic holds quotes");
    quoted_piece(piece.inner, Quoting::here_document);
  }
  --progress_.depth;
  expect("))");
}

void Parser::substitution(Piece& piece) {
  const std::size_t start = at_;
  std::vector<HereDocument> outer = std::exchange(pending_, {});
  const bool was_inside = std::exchange(in_substitution_, true);
  piece.body.push_back(list());
  in_substitution_ = was_inside;
  if (!pending_.empty() || (!outer.empty() && since(start).find('\n') != std::string_view::npos)) {
    doubt("a here-document and a substitution overlap");
  }
  pending_ = std::move(outer);
  expect(")");
}

void Parser::backquoted(std::vector<Piece>& pieces, Quoting quoting) {
  check_multibyte_neighbour();
  count_word();
  const std::size_t start = at_++;
  std::string& text = progress_.unescaped.emplace_back();
  for (; !at_end() && peek() != '`'; ++at_) {
    if (peek() == '\\') {
      check_multibyte_neighbour();
      const char next = peek(1);
      if (next == '"' || next == '\n')
        doubt("shells read this backslash in backquotes differently");
      if (next == '$' || next == '`' || next == '\\') ++at_;
    }
    text += peek();
  }
  if (peek() == '`') check_multibyte_neighbour();
  expect("`");

  Piece piece{.kind = Piece::Kind::substitution,
              .quoted = quoting == Quoting::double_quotes || quoting == Quoting::here_document,
              .source = since(start)};
  Parser inner{text, progress_, true};
  piece.body.push_back(inner.list());
  if (!inner.at_end()) inner.stop_at_unexpected();
  pieces.push_back(std::move(piece));
}

}  // namespace sshgate::policy::shell
