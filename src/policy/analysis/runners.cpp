// xargs and find, which add words of their own to the command that they run.

#include <algorithm>

#include "base/text.hpp"
#include "policy/analysis/output.hpp"
#include "policy/analysis/walker.hpp"
#include "policy/catalogue/word_list.hpp"

namespace sshgate::policy {
namespace {

constexpr std::string_view kXargsOptions =
    "-0 -r -t -x -n= -L= -P= -s= -I= -i? -d= -a= --null --no-run-if-empty --verbose --max-args= "
    "--max-procs= --replace? --delimiter= --arg-file=";

// `words` with `item` in place of each `mark`.
std::vector<Field> with_item(Fields words, std::string_view mark, const Field& item,
                             Budget& budget) {
  std::vector<Field> replaced{words.begin(), words.end()};
  for (Field& word : replaced) {
    budget.spend(word.pattern.size());
    if (word.pattern == mark) {
      word = item;
      continue;
    }
    // From an item at an unknown depth, ".." leads anywhere.
    const std::string part = contains(word.pattern, "..") ? std::string{kAnything} : item.pattern;
    std::string pattern;
    std::string_view rest = word.pattern;
    for (auto at = rest.find(mark); at != std::string_view::npos && !budget.is_spent();
         at = rest.find(mark)) {
      budget.spend(part.size());
      pattern.append(rest.substr(0, at)).append(part);
      rest.remove_prefix(at + mark.size());
    }
    word.pattern = pattern.append(rest);
  }
  return replaced;
}

}  // namespace

bool Walker::xargs(Fields words, const Context& context) {
  Fields inner = words.subspan(1);
  LeadingOptions options{kXargsOptions};
  options.take(inner);
  enter(words, options, context);
  const Field echo = Field::literal("echo");
  if (inner.empty()) inner = {&echo, 1};

  const Field* delimiter = options.last("-d --delimiter");
  const bool keeps_lines = delimiter == nullptr || delimiter->pattern == "\\n";
  Value items = context.input != nullptr && keeps_lines ? *context.input : Value::unknown();
  for (const Field& file : options.all("-a --arg-file")) {
    items = Value::unknown();
    emit({.kind = Step::Kind::file,
          .text = "< " + file.written,
          .files = {file_use(file, PathUse::read, context)}},
         context);
  }
  const Field* replace = options.last("-I -i --replace");
  if (replace != nullptr && (!replace->is_literal() || options.has("-n -L --max-args"))) {
    opaque(text_of(words), "where xargs puts its input is not known", context);
  }
  Context inside = context;
  inside.input = nullptr;
  inside.is_fed = options.has("-a --arg-file") && context.is_fed;
  const bool splits = replace == nullptr && delimiter == nullptr && !options.has("-0 --null");
  for (const std::string& pattern : items.patterns) {
    const bool is_plain =
        pattern.find_first_of(" \t\n'\"\\") == std::string::npos && has_wildcard(pattern);
    const Field item{
        .pattern = is_plain ? pattern : std::string{kAnything},
        .written = "$(" + std::string{context.feeder.empty() ? "cat" : context.feeder} + ')',
        .many = replace == nullptr,
        .is_split = splits && stands_for_file_names(pattern)};
    std::vector<Field> command{inner.begin(), inner.end()};
    if (replace == nullptr) {
      command.push_back(item);
    } else {
      command = with_item(inner, replace->pattern.empty() ? "{}" : replace->pattern, item, budget_);
      command.front() = inner.front();  // xargs leaves the program's name alone.
    }
    run_apart(command, inside, context.scope->directory());
  }
  if (replace == nullptr && !options.has("-r --no-run-if-empty")) {
    inside.aside = true;
    run_apart(inner, inside, context.scope->directory());
  }
  return true;
}

bool Walker::find(Fields words, const Context& context) {
  const auto starts_action = [](const Field& word) {
    return is_listed(word.pattern, "-exec -execdir -ok -okdir");
  };
  if (std::ranges::none_of(words, starts_action)) return false;
  Step whole = step_for(Step::Kind::wrapper, words, context);
  whole.guard = guard_for(arguments_of(words), context);
  emit(std::move(whole), context);

  const Value found = paths_found_by(words);
  std::vector<Field> own;
  for (std::size_t index = 0; index < words.size() && !budget_.is_spent(); ++index) {
    if (!starts_action(words[index])) {
      own.push_back(words[index]);
      continue;
    }
    own.push_back(Field::literal("-print"));
    const bool moves = words[index].pattern.ends_with("dir");
    const std::size_t first = ++index;
    const auto gathers = [&] {
      return words[index].pattern == "+" && words[index - 1].pattern == "{}";
    };
    for (; index < words.size() && words[index].pattern != ";" && !gathers(); ++index) {
      const Field& word = words[index];
      if ((word.many && word.may_be_option()) || word.is_split ||
          names_overlap(word.pattern, ";")) {
        opaque(word.written, "it could end find's command early", context);
      }
    }
    if (index == words.size() || index == first)
      opaque(text_of(words), "find's command has no end", context);
    if (index == first) break;
    const bool many = index < words.size() && gathers();
    for (const std::string& path :
         moves ? Value::of({'.', '/', kAnything}).patterns : found.patterns) {
      const Field item{
          .pattern = path, .written = "{}", .many = many && !contains(path, {&kAnything, 1})};
      Context inside = context;
      inside.input = nullptr;
      std::vector<Field> command =
          with_item(words.subspan(first, index - first), "{}", item, budget_);
      if (many && !item.many) command.push_back(item);
      run_apart(command, inside, moves ? Value::unknown() : context.scope->directory());
    }
  }
  program(own, context);
  return true;
}

}  // namespace sshgate::policy
