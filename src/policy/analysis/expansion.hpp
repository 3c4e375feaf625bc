// Turns the words of one command into every list of fields that they may become.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "policy/analysis/braces.hpp"
#include "policy/analysis/field.hpp"
#include "policy/analysis/scope.hpp"
#include "policy/shell/syntax.hpp"

namespace sshgate::policy {

// The bytes that analysis may still make, so that loops and braces cannot outgrow their text.
class Budget {
 public:
  explicit Budget(std::size_t bytes) : left_(bytes) {}
  void spend(std::size_t bytes) { left_ -= std::min(left_, bytes); }
  [[nodiscard]] bool is_spent() const { return left_ == 0; }

 private:
  std::size_t left_;
};

struct Reading {
  std::vector<Field> fields;
  bool aside = false;  // As Step::aside.
};

class Expansion {
 public:
  // What a piece that is not text may be. Called once for each, in order.
  using Resolve = std::function<Value(const shell::Piece&)>;

  Expansion(std::span<const shell::Word> words, const Resolve& resolve, Budget& budget);

  // Split and with globs marked. The first is the likeliest.
  [[nodiscard]] std::vector<Reading> readings();

  // The first word as an assignment takes it: no braces, splitting or globs.
  [[nodiscard]] Value value();

  // Whether a word had braces that could not be followed, and so became unknown.
  [[nodiscard]] bool has_irregular_braces() const { return has_irregular_braces_; }

 private:
  struct Choice {
    Value value;
    std::size_t picked = 0;  // Past the patterns, it is empty.
  };
  struct Use {
    std::size_t choice = 0;
    const shell::Piece* piece = nullptr;
  };

  void add_word(const shell::Word& word, const Resolve& resolve);
  void limit_choices();
  [[nodiscard]] bool pick_next();
  [[nodiscard]] std::string_view picked(const Use& use) const;
  [[nodiscard]] Reading reading_of(const std::vector<Atoms>& words);
  void split_word(const Atoms& word, std::vector<Field>& fields) const;

  Budget& budget_;
  std::vector<Atoms> words_;
  std::vector<Use> uses_;
  std::vector<Choice> choices_;
  std::map<std::string_view, std::size_t> variables_;  // One choice serves all of a name's uses.
  bool has_irregular_braces_ = false;
};

}  // namespace sshgate::policy
