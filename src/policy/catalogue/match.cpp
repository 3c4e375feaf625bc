#include <algorithm>

#include <re2/re2.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "policy/catalogue/entry.hpp"
#include "policy/catalogue/irregular.hpp"
#include "policy/catalogue/word_list.hpp"

namespace sshgate::policy::catalogue {
namespace {

using Kind = Argument::Kind;
using NamedOption = decltype(Entry::options)::value_type;

bool looks_like_option(std::string_view text) {
  // -5, -1h and -.5 are numbers.
  return text.size() > 1 && text[0] == '-' && !contains("0123456789.", text.substr(1, 1));
}

// `a*` as a glob, for the patterns that git expands itself.
Argument as_git_path(Argument word) {
  if (word.kind != Kind::literal) return word;
  if (word.text.starts_with(":(") || word.text.starts_with(":/")) {
    word.kind = Kind::unknown;
    return word;
  }
  word.text.erase(0, word.text.rfind(':') + 1);
  if (word.text.empty()) word.text = ".";
  if (word.text.find_first_of("*?[\\") != std::string::npos) word.kind = Kind::glob;
  return word;
}

// Walks one command's words. Each step returns an objection, or nothing to go on.
class Matcher {
 public:
  Matcher(const Entry& entry, std::span<const Argument> words)
      : levels_{&entry}, name_{words.front().text}, rest_{words.subspan(1)} {}

  ProgramUse run() && {
    Objection objection;
    if (level().style == Style::tar && !rest_.empty() && rest_[0].kind == Kind::literal &&
        !rest_[0].text.starts_with('-')) {
      objection = dashless_cluster(next().text);
    }
    while (!objection && !rest_.empty()) objection = step(next());
    if (!objection) objection = check_operands();
    return {
        .only_reads = !objection, .why_not = objection.value_or(""), .paths = std::move(paths_)};
  }

 private:
  [[nodiscard]] const Entry& level() const { return *levels_.back(); }

  const Argument& next() {
    const auto& word = rest_.front();
    rest_ = rest_.subspan(1);
    return word;
  }

  Objection step(const Argument& word) {
    if (level().style == Style::plain) return operand(word);
    if (options_ended_) return after_options(word);
    if (word.kind != Kind::literal) return uncertain(word);
    const std::string_view text = word.text;
    if (level().style == Style::words) {
      if (find_option(text) == nullptr && !text.starts_with('-')) return operand(word);
      return option(text, std::nullopt);
    }
    if (text == "--") {
      options_ended_ = true;
      return std::nullopt;
    }
    if (text.starts_with("--")) return long_option(word);
    return text.size() > 1 && text[0] == '-' ? cluster(text) : operand(word);
  }

  // Not every program honours `--`, and `git stash -- list` stashes a file named list.
  Objection after_options(const Argument& word) {
    const bool is_honoured = level().style == Style::gnu || level().style == Style::posix ||
                             level().tolerates == Tolerance::anything;
    if (!level().commands.empty() || (!is_honoured && may_start_with_dash(word))) {
      return "it is not known how " + name_ + " takes " + quote(word.text) + " after --";
    }
    return operand(word);
  }

  // A word whose text is not known, where an option could stand.
  Objection uncertain(const Argument& word) {
    if (word.kind == Kind::operand) return operand(word);
    const bool is_glob = word.kind == Kind::glob;
    // Whatever follows `--since=`, it is still that option.
    const auto name_end = word.text.find_first_not_of("-abcdefghijklmnopqrstuvwxyz");
    if ((is_glob || word.one_word) && level().style != Style::words &&
        word.text.starts_with("--") && name_end != std::string::npos &&
        word.text[name_end] == '=') {
      return long_option(word);
    }
    const bool tolerated =
        level().tolerates == Tolerance::anything ||
        (level().tolerates == Tolerance::globs && is_glob && word.text[0] != '-');
    if (tolerated || !may_start_with_dash(word)) return operand(word);
    return quote(word.text) + " could turn out to be an option of " + name_;
  }

  Objection operand(const Argument& word) {
    const auto& commands = level().commands;
    if (operands_.empty() && !commands.empty()) {
      if (word.kind != Kind::literal) {
        return quote(word.text) + " could turn out to be any subcommand of " + name_;
      }
      auto found = commands.find(word.text);
      const bool is_plain = word.text != "-" && !contains(word.text, "..");
      if (found == commands.end() && is_plain) found = commands.find("*");
      if (found != commands.end()) {
        levels_.push_back(found->second.get());
        name_ += " " + printable(word.text);
        return std::nullopt;
      }
      if (std::ranges::all_of(level().forms, [](const Form& f) { return f.operands.empty(); })) {
        return quote(name_ + " " + word.text) + " is not known to only read";
      }
    }
    if (level().style == Style::posix) options_ended_ = true;
    operands_.push_back(&word);
    return std::nullopt;
  }

  [[nodiscard]] const NamedOption* find_option(std::string_view name) const {
    for (auto depth = levels_.size(); depth-- > 0;) {
      const auto found = levels_[depth]->options.find(name);
      if (found == levels_[depth]->options.end()) continue;
      if (!found->second.only_before_command || levels_[depth] == &level()) return &*found;
    }
    return nullptr;
  }

  // The one option that `prefix` abbreviates. Refused options count, so they make it ambiguous.
  [[nodiscard]] const NamedOption* find_abbreviated(std::string_view prefix) const {
    if (level().style != Style::gnu || !prefix.starts_with("--")) return nullptr;
    const NamedOption* only = nullptr;
    for (const auto* entry : levels_) {
      for (auto it = entry->options.lower_bound(prefix);
           it != entry->options.end() && it->first.starts_with(prefix); ++it) {
        if (only != nullptr) return nullptr;
        only = &*it;
      }
    }
    return only == nullptr ? nullptr : find_option(only->first);
  }

  Objection long_option(const Argument& word) {
    const auto equals = word.text.find('=');
    const auto name = std::string_view{word.text}.substr(0, equals);
    if (equals == std::string::npos) return option(name, std::nullopt);
    return option(name, Argument{word.text.substr(equals + 1), word.kind, word.one_word});
  }

  Objection cluster(std::string_view text) {
    for (std::size_t i = 1; i < text.size(); ++i) {
      const std::string name{'-', text[i]};
      const auto* found = find_option(name);
      if (found != nullptr && !found->second.values.empty() && i + 1 < text.size()) {
        return option(name, Argument{.text = std::string{text.substr(i + 1)}});
      }
      if (auto objection = option(name, std::nullopt)) return objection;
    }
    return std::nullopt;
  }

  // In `tar tfv x`, every value comes from the words that follow.
  Objection dashless_cluster(std::string_view letters) {
    for (const char letter : letters) {
      if (auto objection = option(std::string{'-', letter}, std::nullopt)) return objection;
    }
    return std::nullopt;
  }

  Objection option(std::string_view typed, const std::optional<Argument>& attached) {
    const auto* found = find_option(typed);
    if (found == nullptr) found = find_abbreviated(typed);
    if (found == nullptr)
      return quote(typed) + " is not an option with which " + name_ + " only reads";
    const auto& [name, option] = *found;
    if (!option.refusal.empty()) return name_ + " " + name + " " + option.refusal;
    std::span<const Value> wanted = option.values;
    if (attached && wanted.empty()) return name_ + " " + name + " is not known to take a value";
    if (std::ranges::find(given_, name) == given_.end()) given_.emplace_back(name);
    if (attached) {
      if (auto objection = check(wanted.front(), *attached)) return objection;
      wanted = wanted.subspan(1);
    }
    if (option.value_is_optional) return std::nullopt;
    for (const auto& value : wanted) {
      if (auto objection = separate_value(name, value)) return objection;
    }
    return std::nullopt;
  }

  Objection separate_value(const std::string& option_name, const Value& value) {
    if (rest_.empty()) return name_ + " " + option_name + " lacks its value";
    const auto& word = next();
    // Where another version of the program takes no value here, this would be an option.
    if (word.kind == Kind::literal && !value.may_look_like_option && looks_like_option(word.text)) {
      return quote(word.text) + " may be an option, or the value of " + option_name;
    }
    if (auto objection = check(value, word)) return objection;
    if (is_one_word(word)) return std::nullopt;
    // If it is no word at all, the option takes the next one, and the operands shift.
    if (word.kind != Kind::glob && level().tolerates != Tolerance::anything) {
      return quote(word.text) + " may be several words or none; put it in double quotes";
    }
    return uncertain(word);  // Its further words.
  }

  Objection check(const Value& value, const Argument& word) {
    if (value.must_be_literal && word.kind != Kind::literal &&
        !(value.glob_as_text && word.kind == Kind::glob)) {
      return name_ + " is a read only if " + quote(word.text) + " is written out";
    }
    if ((value.must_match && !RE2::FullMatch(word.text, *value.must_match)) ||
        (value.must_not_hold && RE2::PartialMatch(word.text, *value.must_not_hold))) {
      return name_ + ": " + quote(word.text) + " " +
             (value.why_not.empty() ? "is not known to only read" : value.why_not);
    }
    if (value.check != nullptr) {
      if (auto objection = value.check(word.text)) return "the " + name_ + " script " + *objection;
    }
    if (value.changes_directory) {
      if (!directory_.empty()) return name_ + " is given more than one directory";
      directory_ = word.text;
      paths_.push_back({.path = word, .depth = PathRead::Depth::names});
    } else if (value.reads && word.text != "-") {
      report(value.is_git_object ? as_git_path(word) : word, depth_of(value, word));
    }
    return std::nullopt;
  }

  [[nodiscard]] PathRead::Depth depth_of(const Value& value, const Argument& word) const {
    if (value.reads != PathRead::Depth::tree || word.kind == Kind::unknown) return *value.reads;
    // git leaves what is committed only to compare exactly two paths.
    const bool is_committed =
        value.is_git_object && operands_.size() != 2 &&
        std::ranges::all_of(operands_, [](const Argument* other) { return is_one_word(*other); });
    const bool is_file = value.file_if && RE2::PartialMatch(word.text, *value.file_if);
    return is_committed || is_file ? PathRead::Depth::contents : PathRead::Depth::tree;
  }

  void report(Argument path, PathRead::Depth depth) {
    if (!directory_.empty() && !path.text.starts_with('/') && !path.text.starts_with('~')) {
      path.text = directory_ + "/" + path.text;
    }
    paths_.push_back({.path = std::move(path), .depth = depth});
  }

  [[nodiscard]] bool is_met(const Form& form) const {
    return std::ranges::all_of(form.needs, [this](const std::string& list) {
      return std::ranges::any_of(given_, [&](auto name) { return is_listed(name, list); });
    });
  }

  [[nodiscard]] std::string why_no_form() const {
    if (!level().why_not.empty()) return name_ + " " + level().why_not;
    if (level().forms.empty()) return name_ + " is a read only with certain subcommands";
    return name_ + " is a read only with one of " + level().forms.back().needs.front();
  }

  Objection check_operands() {
    const auto form = std::ranges::find_if(level().forms, [&](auto& f) { return is_met(f); });
    if (form == level().forms.end()) return why_no_form();
    const auto& kinds = form->operands;
    // After a word that may be several or none, the places of the rest are known only roughly.
    std::size_t earliest = 0;
    std::size_t latest = 0;
    for (const auto* word : operands_) {
      if (!is_one_word(*word)) latest = std::max(latest, kinds.size());
      if (latest >= kinds.size() && !form->last_repeats) {
        return name_ + " is not known to only read when also given " + quote(word->text);
      }
      const auto last = kinds.size() - 1;
      for (auto place = std::min(earliest, last); place <= std::min(latest, last); ++place) {
        if (auto objection = check(kinds[place], *word)) return objection;
      }
      if (is_one_word(*word) || word->kind == Kind::glob) ++earliest;
      ++latest;
    }
    if (form->defaults_to_here && earliest < kinds.size())
      report({.text = "."}, *kinds.back().reads);
    return std::nullopt;
  }

  std::vector<const Entry*> levels_;  // The program, then each subcommand.
  std::string name_;                  // "docker volume ls".
  std::span<const Argument> rest_;
  bool options_ended_ = false;
  std::vector<std::string_view> given_;  // Options, by their full names.
  std::vector<const Argument*> operands_;
  std::string directory_;
  std::vector<PathRead> paths_;
};

}  // namespace

ProgramUse match(const Entry& entry, std::span<const Argument> words) {
  if (entry.style == Style::ps) return examine_ps(words.subspan(1));
  if (entry.style == Style::test) return examine_test(words.subspan(1));
  return Matcher{entry, words}.run();
}

}  // namespace sshgate::policy::catalogue
