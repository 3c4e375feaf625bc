#include "policy/catalogue/irregular.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "policy/catalogue/entry.hpp"
#include "policy/catalogue/word_list.hpp"

namespace sshgate::policy::catalogue {
namespace {

// ps shows environments under the BSD option `e`. When its arguments make no sense as System V
// options it reads them all again as BSD ones, so `-e` is safe only in a line that does make sense.
class PsArguments {
 public:
  explicit PsArguments(std::span<const Argument> arguments) : rest_{arguments} {}

  Objection objection() && {
    while (!rest_.empty()) {
      const auto& word = rest_.front();
      rest_ = rest_.subspan(1);
      if (word.kind != Argument::Kind::literal) return unknown(word);
      if (auto found = word.text.starts_with("--") ? long_option(word) : letters(word))
        return found;
    }
    const auto has = [this](std::string_view any) {
      return dashed_.find_first_of(any) != std::string::npos;
    };
    const bool makes_sense =
        dashed_.find_first_not_of(has("l") ? "eAfFlLHwy" : "eAfFlLHwo") == std::string::npos &&
        !selects_ && !(has("o") && has("fFl")) && !(has("H") && has("L"));
    if (has("e") && !makes_sense) return "ps may take -e here for `e`, which shows environments";
    return std::nullopt;
  }

 private:
  static std::string unknown(const Argument& word) {
    return quote(word.text) + " is not known to keep ps from showing environments";
  }

  Objection long_option(const Argument& word) {
    const auto equals = word.text.find('=');
    const auto name = word.text.substr(0, equals);
    if (name == "--forest") dashed_ += 'H';
    if (name == "--format") dashed_ += 'o';
    if (is_listed(name, "--forest --no-header --no-headers --no-heading --headers --cumulative")) {
      return std::nullopt;
    }
    if (is_listed(name, "--pid --ppid --user --User --group --Group --sid --tty --quick-pid")) {
      selects_ = true;
    } else if (!is_listed(name, "--sort --format --cols --columns --width --rows --lines")) {
      return unknown(word);
    }
    return value(equals == std::string::npos ? "" : word.text.substr(equals + 1),
                 name == "--format", true);
  }

  Objection letters(const Argument& word) {
    const std::string_view text = word.text;
    const bool dashed = text.starts_with('-');
    selects_ = selects_ || !dashed;
    const std::string_view flags =
        dashed ? "AacdefFHjlLmMNPTwxyZ" : "acfghHjlmnrsSTuvwxZ0123456789,";
    for (std::size_t i = dashed ? 1 : 0; i < text.size(); ++i) {
      const auto letter = text.substr(i, 1);
      if (dashed) dashed_ += letter;
      if (contains(flags, letter)) continue;
      if (!contains(dashed ? "oOpqCuUgGst" : "oOpqkUt", letter)) return unknown(word);
      // Read as BSD options these take no value, so what is attached to them may be options too.
      const bool always_takes_value = !dashed || contains("oOpqUt", letter);
      if (!always_takes_value && contains(text.substr(i + 1), "e")) return unknown(word);
      return value(text.substr(i + 1), contains("oO", letter), always_takes_value);
    }
    return std::nullopt;
  }

  Objection value(std::string_view attached, bool names_columns, bool always_a_value) {
    if (attached.empty() && !rest_.empty()) {
      const auto& word = rest_.front();
      rest_ = rest_.subspan(1);
      if (word.kind != Argument::Kind::literal) {
        const bool harmless = is_one_word(word) && always_a_value && !names_columns;
        return harmless ? Objection{} : unknown(word);
      }
      // `ps -u axe` is `ps u axe` where there is no such user.
      if (!always_a_value && contains(word.text, "e") &&
          word.text.find_first_not_of("-acefghHjlmnrsSTuvwxXZ") == std::string::npos) {
        return unknown(word);
      }
      attached = word.text;
    }
    if (names_columns && contains(attached, "env")) return "that column of ps shows environments";
    return std::nullopt;
  }

  std::span<const Argument> rest_;
  std::string dashed_;    // The System V letters.
  bool selects_ = false;  // By a BSD word or a long option.
};

}  // namespace

ProgramUse examine_ps(std::span<const Argument> arguments) {
  const auto objection = PsArguments{arguments}.objection();
  return {.only_reads = !objection, .why_not = objection.value_or("")};
}

// In bash, `test -v 'a[$(cmd)]'` runs cmd. Nothing else that test does has an effect.
ProgramUse examine_test(std::span<const Argument> arguments) {
  ProgramUse use{.only_reads = true};
  bool may_follow_v = false;
  std::string_view previous;
  for (const auto& word : arguments) {
    const bool literal = word.kind == Argument::Kind::literal;
    const bool may_be_v = literal ? is_listed(word.text, "-v -R") : may_start_with_dash(word);
    const bool may_be_subscript = !literal || contains(word.text, "[");
    if (may_be_subscript && (may_follow_v || (may_be_v && !is_one_word(word)))) {
      return {.why_not =
                  quote(word.text) + " could be a subscript after -v, which can run a command"};
    }
    if (is_listed(previous, "-b -c -d -e -f -g -h -k -p -r -s -u -w -x -G -L -N -O -S")) {
      use.paths.push_back({.path = word, .depth = PathRead::Depth::names});
    }
    // A word that may vanish leaves the one before it in force.
    may_follow_v = may_be_v || (may_follow_v && !is_one_word(word));
    previous = word.text;
  }
  return use;
}

}  // namespace sshgate::policy::catalogue
