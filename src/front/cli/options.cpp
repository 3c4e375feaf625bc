#include "front/cli/options.hpp"

#include <getopt.h>

#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "front/cli/command_line.hpp"

namespace sshgate::cli {
namespace {

struct Spelling {
  std::string text;  // "-d", "--directory".
  const api::Parameter* parameter = nullptr;
  bool global = false;
  bool negates = false;

  [[nodiscard]] bool is_long() const { return text.starts_with("--"); }
  [[nodiscard]] bool takes_value() const { return parameter->type != api::ValueType::flag; }
};

std::vector<Spelling> spellings_of(const api::Operation& operation) {
  std::vector<Spelling> spellings;
  const auto add = [&](Spelling spelling) {
    if (std::ranges::find(spellings, spelling.text, &Spelling::text) == spellings.end()) {
      spellings.push_back(std::move(spelling));
    }
  };
  for (const bool global : {false, true}) {
    for (const auto& parameter : global ? global_parameters() : operation.parameters) {
      add({option_name(parameter), &parameter, global});
      for (const auto& alias : split_list(parameter.aliases)) {
        const bool negates = alias.starts_with('!');
        add({alias.substr(negates ? 1 : 0), &parameter, global, negates});
      }
    }
  }
  for (const auto& parameter : operation.parameters) {
    if (parameter.type != api::ValueType::flag) continue;
    add({"--no-" + option_name(parameter).substr(2), &parameter, false, true});
  }
  return spellings;
}

std::string see_help(const api::Operation& operation) {
  return operation.summary.empty() ? "see `sshgate help`"
                                   : fmt::format("see `sshgate help {}`", operation.name);
}

Failure unknown_option(const api::Operation& operation, const std::vector<Spelling>& spellings,
                       std::string_view typed) {
  std::vector<std::string> names;
  for (const auto& spelling : spellings) {
    if (spelling.is_long()) names.push_back(spelling.text);
  }
  const auto near = closest(typed, names);
  const bool runs_commands = std::ranges::any_of(operation.parameters, [](const auto& parameter) {
    return parameter.type == api::ValueType::command;
  });
  return fail(ErrorCode::invalid,
              fmt::format("`{}` has no option {}", operation.name, quote(typed)),
              near            ? fmt::format("did you mean {}?", *near)
              : runs_commands ? "put `--` before the command, so that its options stay its own"
                              : see_help(operation));
}

bool is_last_of_several(const api::Operation& operation, const api::Parameter& parameter) {
  const auto& all = operation.parameters;
  const auto last =
      std::find_if(all.rbegin(), all.rend(), std::mem_fn(&api::Parameter::positional));
  return std::ranges::count(all, true, &api::Parameter::positional) > 2 && &*last == &parameter;
}

// scp's habit, `upload web-1 -r dist /srv/www`, would otherwise swap the two paths.
Failure mixed_forms(const api::Operation& operation, std::string_view option) {
  return fail(
      ErrorCode::invalid,
      fmt::format("{} takes a path, so the word after that is ambiguous", option),
      fmt::format("give the paths all by position or all by name; {}", see_help(operation)));
}

Result<> store_option(SortedWords& sorted, const Spelling& spelling, const char* text) {
  auto& slot = (spelling.global ? sorted.globals : sorted.own)[spelling.parameter->name];
  if (spelling.parameter->type == api::ValueType::texts) {
    (slot.is_null() ? slot.emplace_array() : slot.get_array()).emplace_back(text);
    return {};
  }
  json::value value = spelling.takes_value() ? json::value(text) : json::value(!spelling.negates);
  if (!slot.is_null() && slot != value) {
    return fail(ErrorCode::invalid,
                option_name(*spelling.parameter) + " was given twice, with different values",
                "give it once");
  }
  slot = std::move(value);
  return {};
}

// The tables that getopt_long reads. Long options come back as kFirstLong plus their index.
struct OptionTables {
  static constexpr int kFirstLong = 256;
  std::string letters = "-:";  // Report positional words in order, and missing values as ':'.
  std::vector<option> longs;

  explicit OptionTables(const std::vector<Spelling>& spellings) {
    for (const auto& spelling : spellings) {
      if (!spelling.is_long()) {
        letters += spelling.text.substr(1) + (spelling.takes_value() ? ":" : "");
        continue;
      }
      longs.push_back({.name = spelling.text.c_str() + 2,
                       .has_arg = spelling.takes_value() ? required_argument : no_argument,
                       .val = kFirstLong + static_cast<int>(&spelling - spellings.data())});
    }
    longs.push_back({});
  }
};

}  // namespace

Result<SortedWords> sort_words(const api::Operation& operation,
                               std::span<const std::string> words) {
  const auto spellings = spellings_of(operation);
  const OptionTables tables{spellings};
  std::vector<char*> argv = {const_cast<char*>("sshgate")};
  for (const auto& word : words) argv.push_back(const_cast<char*>(word.c_str()));
  const int argc = static_cast<int>(argv.size());
  argv.push_back(nullptr);

  SortedWords sorted;
  std::string names_last_position;  // A short option that did.
  optind = 0;
  for (int at = 1;; at = optind) {
    const int found =
        ::getopt_long(argc, argv.data(), tables.letters.c_str(), tables.longs.data(), nullptr);
    if (found == -1) {
      if (at < argc) sorted.after_dashes.emplace(words.begin() + optind - 1, words.end());
      return sorted;
    }
    if (found == 1) {
      if (!names_last_position.empty()) return mixed_forms(operation, names_last_position);
      sorted.positional.emplace_back(optarg);
      sorted.short_option_last = false;
      continue;
    }
    const std::string_view word = argv[at];
    const std::string typed =
        word.starts_with("--")
            ? std::string{word.substr(0, word.find('='))}
            : std::string{'-', static_cast<char>(found == '?' || found == ':' ? optopt : found)};
    // Looked up as typed, since getopt_long also takes any prefix, which a later option would
    // break.
    const auto spelling = std::ranges::find(spellings, typed, &Spelling::text);
    if (spelling == spellings.end()) return unknown_option(operation, spellings, typed);
    if (found == ':' || found == '?') {
      return fail(ErrorCode::invalid, typed + (found == ':' ? " needs a value" : " takes no value"),
                  see_help(operation));
    }
    sorted.short_option_last |= !spelling->is_long();
    if (!spelling->is_long() && is_last_of_several(operation, *spelling->parameter)) {
      names_last_position = typed;
    }
    TRY(store_option(sorted, *spelling, optarg));
  }
}

}  // namespace sshgate::cli
