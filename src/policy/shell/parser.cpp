#include "policy/shell/parser.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/utf8.hpp"

namespace sshgate::policy::shell {

Outcome parse(std::string_view text, const std::function<void(const Node&)>& deliver) {
  if (text.size() > kMaxTextBytes) {
    return {.doubt = "it is longer than " + format_size(kMaxTextBytes), .past_limit = true};
  }
  Progress progress;
  if (std::ranges::any_of(text, is_control)) {
    progress.outcome.doubt = "it holds a control character";
  } else if (!is_valid_utf8(text)) {
    progress.outcome.doubt = "it is not valid UTF-8";
  }
  Parser{text, progress}.statements(deliver);
  return std::move(progress.outcome);
}

bool is_name(std::string_view text) {
  return !text.empty() && !is_digit(text.front()) && std::ranges::all_of(text, is_name_character);
}

void Parser::statements(const std::function<void(const Node&)>& deliver) {
  std::vector<Node> ready;
  for (skip_lines(); !at_end();) {
    ready.push_back(statement());
    skip_lines();
    if (!pending_.empty() && !at_end()) continue;  // Their text comes after this line.
    if (progress_.outcome.past_limit) return;
    for (const Node& node : ready) deliver(node);
    ready.clear();
    progress_.words = 0;
    progress_.unescaped.clear();
  }
  if (!pending_.empty()) doubt("a here-document has no end");
}

bool Parser::ends_word(char c) {
  switch (c) {
    case ' ':
    case '\t':
    case '\n':
    case ';':
    case '&':
    case '|':
    case '(':
    case ')':
    case '<':
    case '>':
      return true;
    default:
      return false;
  }
}

// Enough of the next word to compare it with keywords.
std::string_view Parser::next_token() const {
  constexpr std::size_t kLongerThanAnyKeyword = 12;
  if (at_end()) return {};
  const std::string_view rest = text_.substr(at_, kLongerThanAnyKeyword);
  return {rest.begin(), std::ranges::find_if(rest, ends_word)};
}

bool Parser::take(std::string_view token) {
  if (!sees(token)) return false;
  at_ += token.size();
  return true;
}

bool Parser::take_keyword(std::string_view keyword) {
  if (!sees(keyword) || next_token() != keyword) return false;
  at_ += keyword.size();
  skip_blanks();
  return true;
}

void Parser::expect_keyword(std::string_view keyword) {
  if (!take_keyword(keyword)) stop(fmt::format("syntax error: `{}` is missing", keyword));
}

void Parser::expect(std::string_view token) {
  if (!take(token)) stop(fmt::format("syntax error: `{}` is missing", token));
}

void Parser::skip_blanks() {
  for (;;) {
    if (peek() == ' ' || peek() == '\t') {
      ++at_;
    } else if (sees("\\\n")) {
      skip_continuation();
    } else {
      if (peek() == '#') at_ = std::min(text_.find('\n', at_), text_.size());
      return;
    }
  }
}

void Parser::skip_lines() {
  for (skip_blanks(); take("\n"); skip_blanks()) read_here_documents();
}

// A shell joins the lines before it looks for operators, keywords and names; this parser does not.
void Parser::skip_continuation() {
  const char before = at_ == 0 ? ' ' : text_[at_ - 1];
  at_ += 2;
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  const bool after_operator = (before == '|' || before == '&') && is_name_character(peek());
  if (!is_blank(before) && !is_blank(peek()) && !after_operator) {
    doubt("a backslash joins two lines in the middle of a word");
  }
}

// In GBK, Big5 and Shift JIS, \ ` and | can be the second byte of a character.
void Parser::check_multibyte_neighbour() {
  if (at_ > 0 && static_cast<unsigned char>(text_[at_ - 1]) > '\x7f') {
    doubt(fmt::format("{} right after a non-ASCII character depends on the locale", peek()));
  }
}

void Parser::doubt(std::string_view why) {
  if (progress_.outcome.doubt.empty()) progress_.outcome.doubt = why;
}

void Parser::stop(std::string_view why) {
  doubt(why);
  progress_.stopped = true;
}

void Parser::stop_at_unexpected() {
  if (at_end()) return stop("syntax error: it ends too soon");
  const std::string_view token = next_token();
  stop("syntax error near " + quote(token.empty() ? text_.substr(at_, 1) : token));
}

// The caller takes one off the depth afterwards, whatever the answer.
bool Parser::descend() {
  if (++progress_.depth > kMaxNesting && !progress_.stopped) {
    progress_.outcome = {.doubt = fmt::format("it nests deeper than {} levels", kMaxNesting),
                         .past_limit = true};
    progress_.stopped = true;
  }
  return !progress_.stopped;
}

void Parser::count_word() {
  if (++progress_.words <= kMaxStatementWords || progress_.stopped) return;
  progress_.outcome = {
      .doubt = fmt::format("one statement has more than {} words", kMaxStatementWords),
      .past_limit = true};
  progress_.stopped = true;
}

}  // namespace sshgate::policy::shell
