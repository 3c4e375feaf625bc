// Redirects and here-documents.

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "policy/shell/parser.hpp"

namespace sshgate::policy::shell {
namespace {

struct RedirectOperator {
  std::string_view token;
  Redirect::Kind kind;
};

// Longer ones first.
constexpr std::array<RedirectOperator, 12> kRedirectOperators = {{
    {"<<<", Redirect::Kind::here},
    {"<<-", Redirect::Kind::here},
    {"<<", Redirect::Kind::here},
    {"<&", Redirect::Kind::duplicate},
    {">&", Redirect::Kind::duplicate},
    {"<>", Redirect::Kind::write},
    {">>", Redirect::Kind::write},
    {">|", Redirect::Kind::write},
    {"&>>", Redirect::Kind::write},
    {"&>", Redirect::Kind::write},
    {">", Redirect::Kind::write},
    {"<", Redirect::Kind::read},
}};

}  // namespace

bool Parser::redirect(Node& node) {
  std::size_t digits = 0;
  while (is_digit(peek(digits))) ++digits;
  const bool has_arrow = peek(digits) == '<' || peek(digits) == '>';
  if ((!has_arrow && !sees("&>")) || (has_arrow && peek(digits + 1) == '(')) return false;
  if (digits > 1) doubt("dash takes a descriptor above 9 for an argument");

  const std::size_t start = std::exchange(at_, at_ + digits);
  const auto* found = std::ranges::find_if(
      kRedirectOperators, [&](const RedirectOperator& known) { return take(known.token); });
  Redirect redirect{.kind = found->kind, .operation = since(start)};
  skip_blanks();
  redirect.target = std::make_unique<Word>(word());
  const std::string_view target = redirect.target->source;
  const bool is_number = std::ranges::all_of(target, is_digit);
  if (target.empty()) stop_at_unexpected();
  if (is_number && (peek() == '<' || peek() == '>')) doubt("a number stands between redirects");

  if (redirect.kind == Redirect::Kind::duplicate && target != "-" && !is_number) {
    // bash writes both streams to the file, after expanding its name a second time.
    if (target != "/dev/null") doubt(">& is followed by something other than a descriptor");
    redirect.kind = Redirect::Kind::write;
  }
  if (found->token == "<<" || found->token == "<<-") {
    open_here_document(redirect, found->token == "<<-");
  }
  node.redirects.push_back(std::move(redirect));
  return true;
}

void Parser::open_here_document(Redirect& redirect, bool strips_tabs) {
  if (embedded_) doubt("a here-document stands inside backquotes or another here-document");
  HereDocument document{.strips_tabs = strips_tabs, .expands = true, .body = redirect.target.get()};
  for (const Piece& piece : std::exchange(redirect.target->pieces, {})) {
    if (piece.kind != Piece::Kind::text ||
        piece.text.find_first_of("\n\t\\$") != std::string::npos) {
      doubt("a here-document's delimiter is not plain text");
    }
    document.delimiter += piece.text;
    document.expands = document.expands && !piece.quoted;
  }
  if (document.delimiter.empty()) doubt("a here-document's delimiter is empty");
  pending_.push_back(std::move(document));
}

void Parser::read_here_documents() {
  for (const HereDocument& document : std::exchange(pending_, {})) {
    const std::string_view text = here_document_text(document);
    if (!document.expands) {
      add_text(document.body->pieces, text, true);
      continue;
    }
    if (contains(text, "\\\n")) doubt("a backslash joins two lines of a here-document");
    Parser inner{text, progress_, true};
    while (!inner.at_end()) inner.quoted_piece(document.body->pieces, Quoting::here_document);
  }
}

std::string_view Parser::here_document_text(const HereDocument& document) {
  const std::size_t start = at_;
  while (!at_end()) {
    const std::string_view text = since(start);
    const std::size_t end = std::min(text_.find('\n', at_), text_.size());
    std::string_view line = text_.substr(at_, end - at_);
    at_ = std::min(end + 1, text_.size());
    while (document.strips_tabs && line.starts_with('\t')) line.remove_prefix(1);
    if (line == document.delimiter) return text;
    if (in_substitution_ && line.starts_with(document.delimiter)) {
      doubt("shells disagree on where a here-document inside $( ) ends");
    }
  }
  doubt("a here-document has no end");
  return since(start);
}

}  // namespace sshgate::policy::shell
