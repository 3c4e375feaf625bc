// The shell's own commands.

#include <algorithm>

#include "base/text.hpp"
#include "policy/analysis/variables.hpp"
#include "policy/analysis/walker.hpp"
#include "policy/catalogue/word_list.hpp"
#include "policy/shell/parse.hpp"

namespace sshgate::policy {
namespace {

// They change what later words mean, or evaluate their arguments as code.
constexpr std::string_view kOpaqueBuiltins =
    "eval trap alias enable shopt let declare typeset local readonly unset mapfile readarray "
    "getopts coproc bind fc compgen complete pushd popd shift";

// `test -v 'a[$(cmd)]'` runs cmd.
bool may_test_a_subscript(Fields words) {
  for (std::size_t index = 1; index < words.size(); ++index) {
    const Field& word = words[index];
    if (word.is_split || (word.many && word.may_be_option())) return true;
    const bool may_ask =
        word.is_literal() ? is_listed(word.pattern, "-v -R") : word.may_be_option();
    if (may_ask && index + 1 < words.size() &&
        (!words[index + 1].is_literal() || contains(words[index + 1].pattern, "["))) {
      return true;
    }
  }
  return false;
}

// printf -v and %n set variables, subscripts included.
bool printf_may_assign(Fields words) {
  const bool ends_options = words.size() > 1 && words[1].pattern == "--";
  const Fields rest = words.subspan(ends_options ? 2 : 1);
  if (rest.empty()) return false;
  const std::string& format = rest.front().pattern;
  if (rest.front().is_unknown() || stands_for_file_names(format)) return true;
  if (!ends_options &&
      (format.starts_with("-v") || (format.starts_with('-') && !rest.front().is_literal()))) {
    return true;
  }
  for (std::size_t at = format.find('%'); at != std::string::npos; at = format.find('%', at + 1)) {
    at = format.find_first_not_of("#'-+ 0123456789.*hjlLtz", at + 1);
    if (at == std::string::npos) break;
    if (format[at] == 'n' || is_wildcard(format[at])) return true;
  }
  return false;
}

// Whether `set` leaves -e on, off or as it was; nothing for any option that changes more than that.
std::optional<std::string> errexit_after(Fields words) {
  std::string state;
  for (std::size_t index = 1; index < words.size(); ++index) {
    const std::string& flags = words[index].pattern;
    if (flags.size() < 2 || flags.find_first_of("+-") != 0 ||
        flags.find_first_not_of("euxvEo", 1) != std::string::npos ||
        std::ranges::count(flags, 'o') > 1) {
      return std::nullopt;
    }
    bool names_errexit = contains(flags, "e");
    if (contains(flags, "o")) {
      ++index;
      if (index == words.size() ||
          !is_listed(words[index].pattern, "pipefail errexit nounset xtrace")) {
        return std::nullopt;
      }
      names_errexit = names_errexit || words[index].pattern == "errexit";
    }
    if (names_errexit) state = flags.front() == '-' ? "on" : "off";
  }
  return state;
}

}  // namespace

bool Walker::builtin(Fields words, const Context& context) {
  const std::string& name = words.front().pattern;
  const auto plain_unless = [&](bool evaluates) {
    Step step = step_for(evaluates ? Step::Kind::opaque : Step::Kind::command, words, context);
    if (evaluates) step.why_not = "it can evaluate text as code, or change what later words mean";
    if (evaluates) step.effect = "runs " + name;
    emit(std::move(step), context);
    return true;
  };
  if (is_listed(name, "echo true false : pwd exit break continue")) return plain_unless(false);
  if (name == "[" || name == "test") return plain_unless(may_test_a_subscript(words));
  if (name == "printf") return plain_unless(printf_may_assign(words));
  if (name == "wait" || name == "hash")
    return plain_unless(std::ranges::any_of(words, &Field::may_be_option));
  if (name == "command" && words.size() > 1 && is_listed(words[1].pattern, "-v -V")) {
    return plain_unless(false);
  }
  if (name == "set" && words.size() > 1) {
    const std::optional<std::string> state = errexit_after(words);
    if (state && !state->empty()) context.scope->set(Scope::kExitsOnError, Value::of(*state));
    return plain_unless(!state);
  }
  if (name == "cd") {
    change_directory(words, context);
  } else if (name == "read") {
    read_variables(words, context);
  } else if (name == "export" && words.size() > 1 && words[1].pattern != "-p") {
    for (const Field& word : words.subspan(1)) {
      const std::string variable = word.pattern.substr(0, word.pattern.find('='));
      if (!shell::is_name(variable)) return plain_unless(true);
      if (!export_field(word, context)) export_variable(variable, Value::unknown(), context);
      context.scope->set(variable, Value::unknown());
    }
  } else if (name == "source" || name == ".") {
    program(words, context);
    context.scope->set(Scope::kDirectory, Value::unknown());
  } else if (is_listed(name, kOpaqueBuiltins)) {
    plain_unless(true);
    // Guards and deny rules still get to see the text.
    if (name == "eval") shell_text(words.subspan(1), {}, context, context.scope->directory());
    if (name == "trap" && words.size() > 2)
      shell_text(words.subspan(1, 1), {}, context, Value::unknown());
  } else {
    return false;
  }
  return true;
}

Value Walker::directory_after(const Field& target, const Context& context) {
  if (target.pattern.starts_with('/') || target.pattern.starts_with('~'))
    return Value::of(target.pattern);
  Value directory;
  for (const std::string& current : context.scope->directory().patterns) {
    directory.add(current + '/' + target.pattern);
  }
  return directory;
}

void Walker::change_directory(Fields words, const Context& context) {
  Fields rest = words.subspan(1);
  LeadingOptions options{"-L -P"};
  options.take(rest);
  const bool is_known = options.doubt().empty() && rest.size() <= 1 &&
                        std::ranges::none_of(rest, &Field::may_be_option);
  const Field target = rest.empty() ? Field::literal("~") : rest.front();
  Value directory = is_known ? directory_after(target, context) : Value::unknown();

  const Value* errexit = context.scope->find(Scope::kExitsOnError);
  const bool stops = !context.tested && errexit != nullptr && *errexit == Value::of("on");
  if (!context.must_succeed && !stops) directory.add(context.scope->directory());
  for (const std::string& pattern : directory.patterns) budget_.spend(pattern.size());
  emit(step_for(Step::Kind::change_directory, words, context), context);
  context.scope->set(Scope::kDirectory, std::move(directory));
}

void Walker::read_variables(Fields words, const Context& context) {
  Fields names = words.subspan(1);
  LeadingOptions options{"-r -d= -t="};
  options.take(names);
  const auto is_name = [](const Field& name) { return shell::is_name(name.pattern); };
  if (!options.doubt().empty() || !std::ranges::all_of(names, is_name)) {
    return opaque(text_of(words), "the variables that it sets are not known", context);
  }
  emit(step_for(Step::Kind::command, words, context), context);
  const Field* delimiter = options.last("-d");
  Value line = Value::unknown();
  if (context.input != nullptr && names.size() == 1 &&
      (delimiter == nullptr || delimiter->pattern.empty())) {
    line = *context.input;
    line.many = line.many && delimiter != nullptr;
    line.may_be_empty = true;
  }
  if (names.empty()) context.scope->set("REPLY", line);
  for (const Field& name : names) assign(name.pattern, line, context);
  if (context.input != nullptr && names.size() == 1) {
    note_origin(names.front().pattern, "$(" + std::string{context.feeder} + ')');
  }
}

// Inside [[ ]] an expansion is never an operator, but both sides of -eq are arithmetic.
void Walker::test(const shell::Node& node, const Context& context) {
  std::vector<bool> is_number;
  is_number.reserve(node.words.size());
  for (const shell::Word& word : node.words)
    is_number.push_back(value_of(word, context).is_number());
  for (std::size_t index = 0; index < node.words.size(); ++index) {
    const std::string_view word = node.words[index].source;
    const bool compares_numbers =
        index > 0 && index + 1 < node.words.size() && is_number[index - 1] && is_number[index + 1];
    if (is_listed(word, "-v -R") ||
        (is_listed(word, "-eq -ne -lt -le -gt -ge") && !compares_numbers)) {
      return opaque(node.source, "arithmetic on a value that is not known can run code", context);
    }
  }
  emit({.text = std::string{node.source}}, context);
}

}  // namespace sshgate::policy
