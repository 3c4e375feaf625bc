// Lists, pipelines and simple commands.

#include <algorithm>
#include <array>

#include "policy/shell/parser.hpp"

namespace sshgate::policy::shell {
namespace {

constexpr std::array<std::string_view, 8> kClosingKeywords = {"then", "elif", "else", "fi",
                                                              "do",   "done", "esac", "}"};

Node parent_of_node(Node::Kind kind, Node child) {
  Node parent{.kind = kind, .source = child.source};
  parent.children.push_back(std::move(child));
  return parent;
}

}  // namespace

bool Parser::at_list_end() const {
  return at_end() || peek() == ')' || sees(";;") || sees(";&") ||
         std::ranges::count(kClosingKeywords, next_token()) > 0;
}

Node Parser::list() {
  Node node{.kind = Node::Kind::sequence};
  const std::size_t start = at_;
  if (descend()) {
    for (skip_lines(); !at_list_end(); skip_lines()) node.children.push_back(statement());
  }
  --progress_.depth;
  node.source = since(start);
  return node;
}

Node Parser::body() {
  Node node = list();
  if (node.children.empty()) stop_at_unexpected();
  return node;
}

Node Parser::statement() {
  Node node = chain();
  if (take("&")) return parent_of_node(Node::Kind::subshell, std::move(node));
  if (!at_list_end() && peek() != '\n' && !take(";")) stop_at_unexpected();
  return node;
}

Node Parser::chain() {
  const std::size_t start = at_;
  Node first = pipeline();
  if (!sees("&&") && !sees("||")) return first;
  Node node = parent_of_node(Node::Kind::chain, std::move(first));
  while (sees("&&") || sees("||")) {
    const bool after_or = peek() == '|';
    at_ += 2;
    skip_lines();
    node.children.push_back(pipeline());
    node.children.back().after_or = after_or;
  }
  node.source = since(start);
  return node;
}

Node Parser::pipeline() {
  const std::size_t start = at_;
  if (sees("!(")) doubt("!( is a pattern to some shells");
  const bool negated = take_keyword("!");
  Node first = command();
  if (peek() == '|') check_multibyte_neighbour();
  if (!negated && (peek() != '|' || sees("||"))) return first;
  Node node = parent_of_node(Node::Kind::pipeline, std::move(first));
  node.negated = negated;
  while (!sees("||") && take("|")) {
    // |& sends errors down the pipe too, as 2>&1 does.
    if (take("&")) {
      node.children.back().redirects.push_back({.kind = Redirect::Kind::duplicate,
                                                .operation = "2>&",
                                                .target = std::make_unique<Word>()});
    }
    skip_lines();
    node.children.push_back(command());
    if (peek() == '|') check_multibyte_neighbour();
  }
  node.source = since(start);
  return node;
}

Node Parser::command() {
  const std::size_t start = at_;
  Node node;
  if (at_list_end() || next_token() == "!") {
    stop_at_unexpected();
    return node;
  }
  if (take_keyword("function")) {
    doubt("`function` is not a keyword in every shell");
    return function_body(word().source);
  }
  if (take_keyword("time") && peek() != '(' && next_token() != "{") at_ = start;
  if (!compound(node)) return simple_command();
  for (skip_blanks(); redirect(node);) skip_blanks();
  node.source = since(start);
  return node;
}

Node Parser::simple_command() {
  Node node;
  const std::size_t start = at_;
  bool after_both_streams = false;
  for (; !at_end(); skip_blanks()) {
    const bool both_streams = sees("&>");
    if (redirect(node)) {
      after_both_streams = after_both_streams || both_streams;
    } else if (ends_word(peek()) && !sees("<(") && !sees(">(")) {
      break;
    } else {
      if (after_both_streams) doubt("what follows &> is a command of its own in dash");
      if (!node.words.empty() || !assignment(node)) node.words.push_back(word());
    }
    node.source = since(start);
  }
  if (node.source.empty()) stop_at_unexpected();
  if (peek() == '(' && node.words.size() == 1 && node.source == node.words.front().source) {
    return function_body(node.source);
  }
  return node;
}

bool Parser::assignment(Node& node) {
  std::size_t length = 0;
  while (is_name_character(peek(length))) ++length;
  const std::string_view name = text_.substr(at_, length);
  const bool appends = peek(length) == '+';
  if (!is_name(name) || peek(appends ? length + 1 : length) != '=') return false;
  if (appends) doubt("+= is an assignment only in bash");
  at_ += length + (appends ? 2 : 1);
  if (!take("(")) {
    node.assignments.push_back({.name = name, .value = word()});
    return true;
  }
  doubt("arrays exist only in bash");
  for (skip_lines(); !at_end() && !ends_word(peek()); skip_lines()) {
    node.assignments.push_back({.name = name, .value = word()});
  }
  expect(")");
  return true;
}

Node Parser::function_body(std::string_view name) {
  skip_blanks();
  if (take("(")) {
    skip_blanks();
    expect(")");
  }
  skip_lines();
  Node node = parent_of_node(Node::Kind::function, descend() ? command() : Node{});
  --progress_.depth;
  node.name = name;
  return node;
}

}  // namespace sshgate::policy::shell
