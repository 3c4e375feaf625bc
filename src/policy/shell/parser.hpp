// The recursive-descent parser behind parse(). Private to this folder.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "policy/shell/parse.hpp"

namespace sshgate::policy::shell {

// What a parser shares with those it starts for backquotes and here-documents.
struct Progress {
  Outcome outcome;
  bool stopped = false;
  std::size_t depth = 0;
  std::size_t words = 0;
  std::deque<std::string> unescaped;  // Backquoted text, which views point into.
};

// After stop() every function returns at once with what it has, and a node still has the children
// that its kind promises.
class Parser {
 public:
  Parser(std::string_view text, Progress& progress, bool embedded = false)
      : text_(text), progress_(progress), embedded_(embedded) {}

  void statements(const std::function<void(const Node&)>& deliver);

 private:
  enum class Quoting { none, double_quotes, here_document, operand };

  struct HereDocument {
    std::string delimiter;
    bool strips_tabs = false;
    bool expands = false;
    Word* body = nullptr;
  };

  // parser.cpp
  [[nodiscard]] bool at_end() const { return progress_.stopped || at_ >= text_.size(); }
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return progress_.stopped || at_ + ahead >= text_.size() ? '\0' : text_[at_ + ahead];
  }
  [[nodiscard]] bool sees(std::string_view token) const {
    return !at_end() && text_.substr(at_).starts_with(token);
  }
  [[nodiscard]] std::string_view since(std::size_t start) const {
    return text_.substr(start, at_ - start);
  }
  [[nodiscard]] static bool ends_word(char c);
  [[nodiscard]] std::string_view next_token() const;
  bool take(std::string_view token);
  bool take_keyword(std::string_view keyword);
  void expect_keyword(std::string_view keyword);
  void expect(std::string_view token);
  void skip_blanks();
  void skip_lines();
  void skip_continuation();
  void check_multibyte_neighbour();
  void doubt(std::string_view why);
  void stop(std::string_view why);
  void stop_at_unexpected();
  bool descend();
  void count_word();

  // commands.cpp
  [[nodiscard]] bool at_list_end() const;
  Node list();
  Node body();
  Node statement();
  Node chain();
  Node pipeline();
  Node command();
  Node simple_command();
  bool assignment(Node& node);
  Node function_body(std::string_view name);

  // compounds.cpp
  bool compound(Node& node);
  void conditional(Node& node);
  void for_each(Node& node);
  void selection(Node& node);
  void test(Node& node);
  Node loop_body();

  // redirects.cpp
  bool redirect(Node& node);
  void open_here_document(Redirect& redirect, bool strips_tabs);
  void read_here_documents();
  std::string_view here_document_text(const HereDocument& document);

  // words.cpp
  Word word();
  void word_piece(std::vector<Piece>& pieces, Quoting quoting);
  void single_quoted(std::vector<Piece>& pieces);
  void double_quoted(std::vector<Piece>& pieces);
  void quoted_piece(std::vector<Piece>& pieces, Quoting quoting);
  static void add_text(std::vector<Piece>& pieces, std::string_view text, bool quoted);

  // expansions.cpp
  void dollar(std::vector<Piece>& pieces, Quoting quoting);
  std::string_view parameter_name(bool braced);
  void braced_parameter(Piece& piece);
  void arithmetic(Piece& piece);
  void substitution(Piece& piece);
  void backquoted(std::vector<Piece>& pieces, Quoting quoting);

  std::string_view text_;
  std::size_t at_ = 0;
  Progress& progress_;
  bool embedded_;
  bool in_substitution_ = false;
  std::vector<HereDocument> pending_;
};

}  // namespace sshgate::policy::shell
