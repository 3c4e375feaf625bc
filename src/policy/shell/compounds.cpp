// Groups, conditionals, loops, case and [[ ]].

#include "policy/shell/parser.hpp"

namespace sshgate::policy::shell {

bool Parser::compound(Node& node) {
  if (sees("((")) {
    doubt("(( is arithmetic in bash and two subshells in dash");
    at_ += 2;
    node.kind = Node::Kind::test;
    arithmetic(node.words.emplace_back().pieces.emplace_back());
  } else if (take("(")) {
    node.kind = Node::Kind::subshell;
    node.children.push_back(body());
    expect(")");
  } else if (take_keyword("{")) {
    node = body();
    expect_keyword("}");
  } else if (take_keyword("if")) {
    conditional(node);
  } else if (take_keyword("while") || take_keyword("until")) {
    node.kind = Node::Kind::loop;
    node.children.push_back(body());
    node.children.push_back(loop_body());
  } else if (take_keyword("for")) {
    for_each(node);
  } else if (take_keyword("case")) {
    selection(node);
  } else if (take_keyword("[[")) {
    test(node);
  } else {
    return false;
  }
  return true;
}

void Parser::conditional(Node& node) {
  node.kind = Node::Kind::conditional;
  do {
    node.children.push_back(body());
    expect_keyword("then");
    node.children.push_back(body());
  } while (take_keyword("elif"));
  if (take_keyword("else")) node.children.push_back(body());
  expect_keyword("fi");
}

Node Parser::loop_body() {
  expect_keyword("do");
  Node node = body();
  expect_keyword("done");
  return node;
}

void Parser::for_each(Node& node) {
  node.kind = Node::Kind::for_each;
  if (take("((")) {
    doubt("for (( )) exists only in bash");
    arithmetic(node.words.emplace_back().pieces.emplace_back());
  } else {
    node.name = word().source;
    if (!is_name(node.name)) stop("syntax error: `for` needs a variable's name");
    skip_lines();
    if (!take_keyword("in")) doubt("`for` without `in` runs over unknown words");
    for (; !at_end() && !ends_word(peek()); skip_blanks()) node.words.push_back(word());
  }
  skip_blanks();
  take(";");
  skip_lines();
  node.children.push_back(loop_body());
}

void Parser::selection(Node& node) {
  node.kind = Node::Kind::selection;
  const auto add_word = [&] {
    skip_blanks();
    node.words.push_back(word());
    if (node.words.back().source.empty()) stop_at_unexpected();
    skip_blanks();
  };
  add_word();
  skip_lines();
  expect_keyword("in");
  for (skip_lines(); !at_end() && next_token() != "esac"; skip_lines()) {
    take("(");
    do add_word();
    while (take("|"));
    expect(")");
    node.children.push_back(list());
    if (!take(";;&") && !take(";;") && !take(";&")) break;
  }
  expect_keyword("esac");
}

// dash takes [[ for a program that does not exist, and its operators for the shell's own. That is
// harmless only if what follows && or || is no program's name either.
void Parser::test(Node& node) {
  node.kind = Node::Kind::test;
  for (; !at_end() && next_token() != "]]"; skip_blanks()) {
    if (take("&&") || take("||")) {
      skip_blanks();
      take_keyword("!");
      const std::string_view token = next_token();
      if (token.size() != 2 || token.front() != '-' || !is_name_character(token.back())) {
        doubt("dash would run what follows && or || inside [[ ]]");
      }
    } else if (ends_word(peek())) {
      doubt("dash reads this operator inside [[ ]] differently");
      ++at_;
    } else {
      node.words.push_back(word());
    }
  }
  expect_keyword("]]");
}

}  // namespace sshgate::policy::shell
