// One program's entry in the catalogue, ready for matching. docs/catalogue.md gives the format.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "policy/catalogue/catalogue.hpp"

namespace re2 {
class RE2;
}

namespace sshgate::policy::catalogue {

// Why some text or some arguments are not a read; nothing if they are.
using Objection = std::optional<std::string>;

[[nodiscard]] inline bool is_one_word(const Argument& word) {
  return word.kind == Argument::Kind::literal || word.one_word;
}

[[nodiscard]] inline bool may_start_with_dash(const Argument& word) {
  if (word.kind == Argument::Kind::glob) return word.text.find_first_of("-*?[") == 0;
  return word.kind == Argument::Kind::unknown ||
         (word.kind == Argument::Kind::literal && word.text.starts_with('-'));
}

// What an operand or an option's value may be.
struct Value {
  std::optional<PathRead::Depth> reads;  // Set if it is a path.
  bool must_be_literal = false;
  bool glob_as_text = false;  // Though it must be literal, a glob is judged as it is written.
  bool may_look_like_option = false;
  bool changes_directory = false;  // Later relative paths start from it.
  bool is_git_object = false;      // May be REVISION:PATH, or a pattern that git expands.
  Objection (*check)(std::string_view text) = nullptr;
  std::shared_ptr<const re2::RE2> must_match;     // The whole text.
  std::shared_ptr<const re2::RE2> must_not_hold;  // Anywhere in it.
  std::string why_not;                            // When either of those two fails.
  std::shared_ptr<const re2::RE2> file_if;  // A path that holds this is not a whole tree after all.
};

struct Option {
  std::vector<Value> values;
  bool value_is_optional = false;  // And then attached: `--color=auto`, `-n5`.
  bool only_before_command = false;
  std::string refusal;  // If set, what it does that is no read.
};

// One way to call a program or subcommand.
struct Form {
  std::vector<std::string> needs;  // From each of these lists, some option must be given.
  std::vector<Value> operands;
  bool last_repeats = false;
  bool defaults_to_here = false;  // Given no path, it reads the working directory.
};

enum class Style {
  mixed,  // Clustered and long options anywhere before `--`.
  gnu,    // Likewise, and long options may be abbreviated.
  posix,  // Like mixed, but the first operand ends the options.
  words,  // Each option is a whole word: `-noout`.
  plain,  // No options.
  tar,    // Like mixed, and the first word needs no dash.
  ps,     // These two have parsers of their own.
  test,
};

// Which words that might turn into options are accepted all the same.
enum class Tolerance { nothing, globs, anything };

struct Entry {
  Style style = Style::mixed;
  Tolerance tolerates = Tolerance::nothing;
  std::map<std::string, Option, std::less<>> options;  // Subcommands inherit them.
  std::map<std::string, std::shared_ptr<const Entry>, std::less<>> commands;  // "*" is any word.
  std::vector<Form> forms;  // The first whose needs are met applies.
  std::string why_not;      // When none does.
  std::string same_as;      // The words that this program's name stands for.
};

[[nodiscard]] Result<Entry> read_entry(const yaml::Node& node);

// `words[0]` is the program's name.
[[nodiscard]] ProgramUse match(const Entry& entry, std::span<const Argument> words);

}  // namespace sshgate::policy::catalogue
