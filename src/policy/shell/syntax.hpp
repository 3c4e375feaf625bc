// The parsed form of shell text. Every view points into the text that was parsed.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace sshgate::policy::shell {

struct Node;

struct Piece {
  enum class Kind {
    text,
    variable,      // $name or ${name OPERATION inner}.
    substitution,  // $(body) or `body`.
    process,       // <(body) or >(body).
    arithmetic,    // $((inner)).
  };
  Kind kind = Kind::text;
  bool quoted = false;
  std::string text;            // With quoting removed; or the variable's name.
  std::string_view source;     // Of an expansion.
  std::string_view operation;  // ":-", "%%"; kLength for ${#name}.
  std::vector<Piece> inner;
  std::vector<Node> body;  // One node.
};

inline constexpr std::string_view kLength = "length";

struct Word {
  std::vector<Piece> pieces;
  std::string_view source;
};

struct Assignment {
  std::string_view name;
  Word value;
};

struct Redirect {
  enum class Kind { read, write, duplicate, here };
  Kind kind = Kind::read;
  std::string_view operation;    // With its descriptor: "2>>".
  std::unique_ptr<Word> target;  // For `here`, the text itself.
};

struct Node {
  enum class Kind {
    simple,       // assignments, words.
    test,         // [[ words ]].
    pipeline,     // children; one alone if it is negated.
    chain,        // children joined by && and ||.
    sequence,     // children, one after another.
    subshell,     // One child, in parentheses or in the background.
    conditional,  // children: condition, body, condition, body..., and the else body.
    loop,         // children: condition, body.
    for_each,     // name, words, one child.
    selection,    // case: the subject and the patterns as words, the arms as children.
    function,     // name, one child.
  };
  Kind kind = Kind::simple;
  bool after_or = false;  // In a chain: || stands before it.
  bool negated = false;
  std::string_view source;
  std::string_view name;
  std::vector<Assignment> assignments;
  std::vector<Word> words;
  std::vector<Redirect> redirects;
  std::vector<Node> children;
};

}  // namespace sshgate::policy::shell
