#include "policy/shell/lasting.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "policy/catalogue/word_list.hpp"
#include "policy/shell/parse.hpp"

namespace sshgate::policy::shell {
namespace {

constexpr std::string_view kLastingBuiltins =
    ". source eval exec export unset alias unalias set shopt declare typeset local readonly read "
    "mapfile readarray getopts hash enable let trap builtin command time coproc pushd popd bind fc "
    "history complete compgen compopt shift jobs umask ulimit";
constexpr std::string_view kSometimesLastingBuiltins = "printf test [ wait";

// A substitution runs in a process of its own.
bool piece_assigns(const Piece& piece) {
  if (piece.kind == Piece::Kind::arithmetic) return true;
  return contains(piece.operation, "=") || std::ranges::any_of(piece.inner, piece_assigns);
}

bool word_assigns(const Word& word) { return std::ranges::any_of(word.pieces, piece_assigns); }

bool program_lasts(const Node& node, bool only_reads) {
  std::string name;
  for (const Piece& piece : node.words.front().pieces) {
    const bool expands =
        !piece.quoted && piece.text != "[" && piece.text.find_first_of("*?[{") != std::string::npos;
    if (piece.kind != Piece::Kind::text || expands) return true;
    name += piece.text;
  }
  if (name == "command" && node.words.size() > 1 && node.words[1].source == "-v") return false;
  // Assignments before a special builtin stay.
  return is_listed(name, kLastingBuiltins) ||
         (!only_reads && is_listed(name, kSometimesLastingBuiltins)) ||
         (!node.assignments.empty() && is_listed(name, ": break continue return times"));
}

bool node_lasts(const Node& node, bool only_reads) {
  using Kind = Node::Kind;
  if (node.kind == Kind::function || node.kind == Kind::for_each) return true;
  if (node.kind == Kind::test && (!only_reads || contains(node.source, "=~"))) return true;
  const auto redirect_assigns = [](const Redirect& one) {
    return one.operation.starts_with('{') || (one.target && word_assigns(*one.target));
  };
  if (std::ranges::any_of(node.words, word_assigns) ||
      std::ranges::any_of(node.assignments, word_assigns, &Assignment::value) ||
      std::ranges::any_of(node.redirects, redirect_assigns)) {
    return true;
  }
  if (node.kind == Kind::simple) {
    return node.words.empty() ? !node.assignments.empty() : program_lasts(node, only_reads);
  }
  return node.kind != Kind::subshell && std::ranges::any_of(node.children, [&](const Node& child) {
           return node_lasts(child, only_reads);
         });
}

}  // namespace

bool may_change_meanings(std::string_view text, bool only_reads) {
  bool lasts = false;
  const auto outcome =
      parse(text, [&](const Node& node) { lasts = lasts || node_lasts(node, only_reads); });
  return lasts || !outcome.doubt.empty();
}

}  // namespace sshgate::policy::shell
