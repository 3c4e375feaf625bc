#include "front/cli/command_line.hpp"

#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "api/plugin_verbs.hpp"
#include "api/registry.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "front/cli/options.hpp"

namespace sshgate::cli {
namespace {

using api::ValueType;
using Words = std::vector<std::string>;

// The verb and what follows it; options that stood before it move behind it.
struct VerbSplit {
  Words leading;  // The run of plain words that starts with the verb.
  Words options_before;
  Words rest;
};

VerbSplit split_at_verb(const Words& words) {
  VerbSplit split;
  auto word = words.begin();
  while (word != words.end() && word->starts_with('-') && *word != "--") {
    const bool has_value = std::ranges::any_of(global_parameters(), [&](const auto& parameter) {
      return parameter.type != ValueType::flag && option_name(parameter) == *word;
    });
    split.options_before.push_back(*word++);
    if (has_value && word != words.end()) split.options_before.push_back(*word++);
  }
  while (word != words.end() && !word->starts_with('-')) split.leading.push_back(*word++);
  split.rest.assign(word, words.end());
  return split;
}

// Removes the longest verb from the start of `words`.
const api::Operation* take_verb(Words& words) {
  constexpr std::ptrdiff_t kLongestVerb = 4;
  for (auto count = std::min(kLongestVerb, std::ssize(words)); count > 0; --count) {
    const auto* operation = api::find_operation(join({words.begin(), words.begin() + count}, " "));
    if (operation == nullptr || operation->internal) continue;
    words.erase(words.begin(), words.begin() + count);
    return operation;
  }
  return nullptr;
}

// Every verb and alias, cut to its first `count` words.
Words verb_prefixes(std::size_t count) {
  Words prefixes;
  for (const auto& operation : api::operations()) {
    if (operation.internal) continue;
    auto names = operation.aliases;
    names.insert(names.begin(), operation.name);
    for (const auto name : names) {
      const auto parts = split(name, ' ');
      if (parts.size() < count) continue;
      prefixes.push_back(join({parts.begin(), parts.begin() + static_cast<int>(count)}, " "));
    }
  }
  return prefixes;
}

// The family of verbs that `words` names, or else which word is wrong.
Result<std::string> family_named(const Words& words) {
  std::string family;
  for (std::size_t count = 1; count <= words.size(); ++count) {
    std::string typed = family + (family.empty() ? "" : " ") + words[count - 1];
    auto prefixes = verb_prefixes(count);
    if (std::ranges::find(prefixes, typed) == prefixes.end()) {
      if (auto why = api::plugin_verbs().why_unavailable(typed)) return fail(*std::move(why));
      std::ranges::copy(api::plugin_verbs().names(), std::back_inserter(prefixes));
      const auto near = closest(typed, prefixes);
      auto next_step = near ? fmt::format("did you mean `sshgate {}`?", *near)
                            : fmt::format("see `{}`", trim("sshgate help " + family));
      if (family.empty())
        next_step +=
            fmt::format("{} host's command goes after `sshgate run HOST --`", near ? " A" : "; a");
      return fail(ErrorCode::invalid, "there is no command " + quote(typed), std::move(next_step));
    }
    family = std::move(typed);
  }
  return family;
}

void store_command(const api::Operation& operation, const api::Parameter& parameter,
                   std::span<const std::string> words, json::object& arguments) {
  Words quoted;
  for (const auto& word : words) quoted.push_back(words.size() == 1 ? word : shell_quote(word));
  arguments[parameter.name] = join(quoted, " ");
  if (words.size() > 1 && operation.parameter("argument_vector") != nullptr) {
    arguments["argument_vector"] = true;
  }
}

bool takes_many(const api::Parameter* parameter) {
  return parameter->type == ValueType::command || parameter->type == ValueType::texts;
}

// Optional parameters take a word only while enough are left for the required ones.
Result<> assign_positions(const api::Operation& operation, SortedWords& sorted) {
  std::vector<const api::Parameter*> open;
  for (const auto& parameter : operation.parameters) {
    const bool by_position = parameter.positional || parameter.type == ValueType::command;
    if (by_position && !sorted.own.contains(parameter.name)) open.push_back(&parameter);
  }
  const Words tail = sorted.after_dashes.value_or(Words{});
  if (const auto many = std::ranges::find_if(open, takes_many);
      many != open.end() && !tail.empty()) {
    if ((*many)->type == ValueType::texts) {
      sorted.own[(*many)->name] = to_array(tail);
    } else {
      store_command(operation, **many, tail, sorted.own);
    }
    open.erase(many);
  } else {
    sorted.positional.insert(sorted.positional.end(), tail.begin(), tail.end());
  }

  std::span<const std::string> words = sorted.positional;
  // No host's name has a space, so `run "df -h"` is for the session's host.
  if (words.size() == 1 && contains(words.front(), " ") && !sorted.own.contains("command_file") &&
      open.size() == 2 && !open.front()->required && open.back()->type == ValueType::command) {
    open.erase(open.begin());
  }
  auto required_left = std::ranges::count(open, true, &api::Parameter::required);
  for (const auto* parameter : open) {
    if (parameter->required) --required_left;
    if (words.empty() || (!parameter->required && std::ssize(words) <= required_left)) continue;
    const auto taken = words.first(takes_many(parameter) ? words.size() : 1);
    words = words.subspan(taken.size());
    if (parameter->type == ValueType::texts) {
      sorted.own[parameter->name] = to_array({taken.begin(), taken.end()});
    } else if (parameter->type != ValueType::command) {
      sorted.own[parameter->name] = taken.front();
    } else if (taken.size() > 1 || (sorted.short_option_last && !contains(taken.front(), " "))) {
      // In `run web-1 ls -d /srv`, the -d could be either program's.
      return fail(ErrorCode::invalid, "it is not clear which words are the command's",
                  "put `--` before the command, and sshgate's own options before that");
    } else {
      store_command(operation, *parameter, taken, sorted.own);
    }
  }
  if (words.empty()) return {};
  return fail(ErrorCode::invalid,
              fmt::format("`{}` has no use for {}", operation.name, quote(words.front())),
              fmt::format("see `sshgate help {}`", operation.name));
}

Result<> name_this_machine(const api::Operation& operation, json::object& arguments) {
  if (operation.parameter("host") == nullptr) {
    return fail(ErrorCode::invalid,
                "--local stands for a host, and goes with a verb that takes one",
                "for example `sshgate --local run -- uptime`");
  }
  if (arguments.emplace("host", "@local").second) return {};
  return fail(ErrorCode::invalid, "--local and a host cannot both be given", "leave one out");
}

}  // namespace

const std::vector<api::Parameter>& global_parameters() {
  static const std::vector<api::Parameter> kGlobals = {
      {.name = "json", .type = ValueType::flag, .help = "Print one JSON object, for errors too"},
      {.name = "fields", .help = "With JSON, only these comma-separated fields"},
      {.name = "exit_status",
       .type = ValueType::flag,
       .help = "Exit with the remote command's own code, like ssh"},
      {.name = "local", .type = ValueType::flag, .help = "In place of a host: this machine"},
      {.name = "session", .help = "Session id (else $SSHGATE_SESSION, else derived)"},
      {.name = "home", .help = "sshgate's directory (else $SSHGATE_HOME, else ~/.sshgate)"},
      {.name = "passphrase_file", .help = "Read the operator's passphrase from this file"},
      {.name = "help", .type = ValueType::flag, .help = "Show help", .aliases = "-h"},
      {.name = "version", .type = ValueType::flag, .help = "Show the version", .aliases = "-v"}};
  return kGlobals;
}

std::string option_name(const api::Parameter& parameter) {
  std::string name = "--" + std::string{parameter.name};
  std::ranges::replace(name, '_', '-');
  return name;
}

bool may_concern_plugins(const Words& words) {
  auto split = split_at_verb(words);
  std::erase(split.leading, "help");
  if (!split.leading.empty()) return std::ranges::count(verb_prefixes(1), split.leading[0]) == 0;
  return std::ranges::count(words, "--version") + std::ranges::count(words, "-v") == 0;
}

std::string home_option_in(const Words& words) {
  constexpr std::string_view kJoined = "--home=";
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    if (word->starts_with(kJoined)) return word->substr(kJoined.size());
    if (*word == "--home" && word + 1 != words.end()) return word[1];
  }
  return {};
}

Result<CommandLine> parse_command_line(const Words& words) {
  static const api::Operation kNoVerb{.name = "sshgate"};
  if (words == Words{"--setup"}) return parse_command_line({"init"});
  auto [leading, options_before, rest] = split_at_verb(words);
  const bool help_verb = !leading.empty() && leading.front() == "help";
  if (help_verb) leading.erase(leading.begin());

  CommandLine line;
  line.operation = take_verb(leading);
  if (line.operation == nullptr) line.topic = TRY(family_named(std::exchange(leading, {})));
  const api::Operation& operation = line.operation == nullptr ? kNoVerb : *line.operation;

  leading.insert(leading.end(), rest.begin(), rest.end());
  auto sorted = TRY(sort_words(operation, leading));
  line.globals = TRY(sort_words(kNoVerb, options_before)).globals;
  for (const auto& option : sorted.globals) line.globals[option.key()] = option.value();
  if (help_verb) line.globals["help"] = true;
  if (flag_at(line.globals, "local")) TRY(name_this_machine(operation, sorted.own));
  // In `run web-1 df -h` the -h is no plea for help.
  const bool may_be_a_commands = sorted.short_option_last && sorted.positional.size() > 1;
  if (!flag_at(line.globals, "help") || may_be_a_commands) TRY(assign_positions(operation, sorted));
  line.arguments = std::move(sorted.own);
  return line;
}

}  // namespace sshgate::cli
