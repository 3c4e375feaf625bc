// Words and their quoting.

#include "policy/shell/parser.hpp"

namespace sshgate::policy::shell {

void Parser::add_text(std::vector<Piece>& pieces, std::string_view text, bool quoted) {
  if (pieces.empty() || pieces.back().kind != Piece::Kind::text || pieces.back().quoted != quoted) {
    pieces.push_back({.quoted = quoted});
  }
  pieces.back().text += text;
}

Word Parser::word() {
  Word result;
  const std::size_t start = at_;
  while (!at_end()) {
    if (sees("<(") || sees(">(")) {
      const std::size_t opening = at_;
      at_ += 2;
      Piece piece{.kind = Piece::Kind::process};
      substitution(piece);
      piece.source = since(opening);
      result.pieces.push_back(std::move(piece));
    } else if (ends_word(peek())) {
      break;
    } else {
      word_piece(result.pieces, Quoting::none);
    }
    count_word();
  }
  result.source = since(start);
  if ((peek() == '<' || peek() == '>') && result.source.starts_with('{') &&
      result.source.ends_with('}') && result.source.size() > 2) {
    doubt("{name} before a redirect sets a variable in bash");
  }
  return result;
}

void Parser::word_piece(std::vector<Piece>& pieces, Quoting quoting) {
  if (take("'")) return single_quoted(pieces);
  if (take("\"")) return double_quoted(pieces);
  if (peek() == '$') return dollar(pieces, quoting);
  if (peek() == '`') return backquoted(pieces, quoting);
  if (sees("\\\n")) return skip_continuation();
  const std::size_t start = at_;
  if (peek() == '\\') {
    check_multibyte_neighbour();
    if (at_ + 1 == text_.size()) return stop("syntax error: it ends with a backslash");
    at_ += 2;
    return add_text(pieces, text_.substr(start + 1, 1), true);
  }
  const auto is_plain = [](char c) {
    return !ends_word(c) && c != '\'' && c != '"' && c != '$' && c != '`' && c != '\\';
  };
  do ++at_;
  while (quoting == Quoting::none && !at_end() && is_plain(peek()));
  add_text(pieces, since(start), false);
}

void Parser::single_quoted(std::vector<Piece>& pieces) {
  const std::size_t end = text_.find('\'', at_);
  if (end == std::string_view::npos) return stop("syntax error: a ' is not closed");
  add_text(pieces, text_.substr(at_, end - at_), true);
  at_ = end + 1;
}

void Parser::double_quoted(std::vector<Piece>& pieces) {
  if (peek() == '"') add_text(pieces, "", true);
  while (!at_end() && peek() != '"') quoted_piece(pieces, Quoting::double_quotes);
  if (!take("\"")) stop("syntax error: a \" is not closed");
}

void Parser::quoted_piece(std::vector<Piece>& pieces, Quoting quoting) {
  if (peek() == '$') return dollar(pieces, quoting);
  if (peek() == '`') return backquoted(pieces, quoting);
  if (peek() == '\\') {
    check_multibyte_neighbour();
    if (take("\\\n")) return add_text(pieces, "", true);
    const char next = peek(1);
    const bool escapes_quote = next == '"' && quoting != Quoting::here_document;
    if (next == '$' || next == '`' || next == '\\' || escapes_quote) ++at_;
  }
  add_text(pieces, text_.substr(at_++, 1), true);
}

}  // namespace sshgate::policy::shell
