#include <algorithm>

#include <re2/re2.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "policy/catalogue/entry.hpp"
#include "policy/catalogue/scripts.hpp"
#include "policy/catalogue/word_list.hpp"
#include "yaml/node.hpp"

namespace sshgate::policy::catalogue {
namespace {

using Values = std::map<std::string, Value, std::less<>>;

const Values& standard_values() {
  using Depth = PathRead::Depth;
  static const Values values{
      {"text", {}},
      {"any", {.may_look_like_option = true}},
      {"literal", {.must_be_literal = true}},
      {"name", {.reads = Depth::names}},
      {"file", {.reads = Depth::contents}},
      {"tree", {.reads = Depth::tree}},
      {"directory", {.reads = Depth::names, .must_be_literal = true, .changes_directory = true}},
      {"git-file", {.reads = Depth::contents, .is_git_object = true}},
      {"git-tree", {.reads = Depth::tree, .is_git_object = true}},
      {"sed", {.must_be_literal = true, .check = object_to_sed}},
      {"awk", {.must_be_literal = true, .check = object_to_awk}},
  };
  return values;
}

Result<Value> value_named(std::string_view name, const Values& values, const yaml::Node& where) {
  const auto found = values.find(name.empty() ? "text" : name);
  if (found != values.end()) return found->second;
  std::vector<std::string> known;
  for (const auto& [known_name, value] : values) known.push_back(known_name);
  return fail(where.error("no kind of value is named " + quote(name),
                          "use one of " + join(known, ", ") + ", or define it under `values`"));
}

// A string of words, or a list of such strings.
Result<std::string> words_in(const yaml::Node& node) { return join(TRY(node.texts()), " "); }

Result<std::shared_ptr<const RE2>> read_pattern(const yaml::Node& node) {
  if (node.is_null()) return nullptr;
  RE2::Options options;
  options.set_log_errors(false);
  options.set_dot_nl(true);
  // Bytes, so that an invalid one can hide nothing from `never`.
  options.set_encoding(RE2::Options::EncodingLatin1);
  auto pattern = std::make_shared<const RE2>(join(TRY(node.texts()), ""), options);
  if (!pattern->ok()) {
    return fail(node.error("not a regular expression: " + pattern->error(), "use RE2's syntax"));
  }
  return pattern;
}

Result<Value> read_value(const yaml::Node& node, const Values& values) {
  Value value;
  if (node.is_mapping()) {
    TRY(node.only_keys({"like", "is", "never", "globs", "file_if", "why_not"}));
    value = TRY(value_named(TRY(node["like"].text()), values, node));
    if (node["is"].exists()) value.must_match = TRY(read_pattern(node["is"]));
    if (node["never"].exists()) value.must_not_hold = TRY(read_pattern(node["never"]));
    if (node["file_if"].exists()) value.file_if = TRY(read_pattern(node["file_if"]));
    if (node["why_not"].exists()) value.why_not = TRY(node["why_not"].text());
    value.glob_as_text = TRY(node["globs"].flag(value.glob_as_text));
  } else {
    value.must_match = TRY(read_pattern(node));
  }
  value.must_be_literal = value.must_be_literal || value.must_match || value.must_not_hold;
  return value;
}

// `-abc` stands for three options, unless each option is a whole word.
Result<> add_option(Entry& entry, std::string_view name, const Option& option,
                    const yaml::Node& where) {
  if (entry.style == Style::words || (name.starts_with("--") && name.size() > 2)) {
    entry.options.insert_or_assign(std::string{name}, option);
    return {};
  }
  if (name.size() < 2 || name.front() != '-' || name == "--") {
    return fail(where.error(quote(name) + " is not an option", "write it as -x or --long"));
  }
  for (const char letter : name.substr(1)) {
    entry.options.insert_or_assign(std::string{'-', letter}, option);
  }
  return {};
}

Result<> read_options(Entry& entry, const yaml::Node& node, const Values& values, bool leading) {
  const auto text = TRY(words_in(node));
  std::string_view rest = text;
  for (auto word = take_word(rest); !word.empty(); word = take_word(rest)) {
    Option option{.only_before_command = leading};
    auto pieces = split(word, '=');
    if (pieces.size() == 2 && pieces[0].ends_with('[') && pieces[1].ends_with(']')) {
      option.value_is_optional = true;
      pieces[0].remove_suffix(1);
      pieces[1].remove_suffix(1);
    }
    for (const auto kind : std::span{pieces}.subspan(1)) {
      auto value = TRY(value_named(kind, values, node));
      option.values.push_back(std::move(value));
    }
    TRY(add_option(entry, pieces[0], option, node));
  }
  return {};
}

Result<> read_refusals(Entry& entry, const yaml::Node& node) {
  for (const auto& refusal : TRY(node.entries())) {
    Option option;
    option.refusal = TRY(refusal.text());
    if (option.refusal.empty()) option.refusal = "does more than read";
    auto names = refusal.key();
    for (auto name = take_word(names); !name.empty(); name = take_word(names)) {
      TRY(add_option(entry, name, option, refusal));
    }
  }
  return {};
}

// `node` is a mapping with `needs` and `operands`, or just the operands.
Result<Form> read_form(const yaml::Node& node, const Values& values) {
  Form form;
  form.needs = TRY(node["needs"].texts());
  const auto text = TRY(words_in(node.is_mapping() ? node["operands"] : node));
  std::string_view rest = text == "none" ? std::string_view{} : text;
  for (auto word = take_word(rest); !word.empty(); word = take_word(rest)) {
    if (word == "or-here") {
      form.defaults_to_here = true;
      continue;
    }
    if (form.last_repeats) {
      return fail(node.error("only the last operand can repeat", "move `...` to the last one"));
    }
    form.last_repeats = word.ends_with("...");
    if (form.last_repeats) word.remove_suffix(3);
    auto value = TRY(value_named(word, values, node));
    form.operands.push_back(std::move(value));
  }
  if (form.defaults_to_here && (form.operands.empty() || !form.operands.back().reads)) {
    return fail(node.error("`or-here` must follow a path", "write `name... or-here`"));
  }
  return form;
}

Result<> read_forms(Entry& entry, const yaml::Node& node, const Values& values) {
  for (const auto& item : TRY(node["forms"].items())) {
    if (item.is_mapping()) TRY(item.only_keys({"needs", "operands"}));
    auto form = TRY(read_form(item, values));
    entry.forms.push_back(std::move(form));
  }
  // Where subcommands or forms are listed, the bare name is a read only if the entry says so.
  const bool implied =
      !node["forms"].exists() && !node["commands"].exists() && !node["why_not"].exists();
  if (implied || node["needs"].exists() || node["operands"].exists()) {
    auto form = TRY(read_form(node, values));
    entry.forms.push_back(std::move(form));
  }
  return {};
}

template <class Enum>
Result<Enum> read_choice(const yaml::Node& node, const std::vector<std::string>& names,
                         Enum fallback) {
  const auto found = std::ranges::find(names, TRY(node.one_of(names)));
  return found == names.end() ? fallback : static_cast<Enum>(found - names.begin());
}

Result<Entry> read_level(const yaml::Node& node, const Entry& parent, Values values) {
  if (node.is_mapping()) {
    TRY(node.only_keys({"style", "tolerates", "values", "options", "leading", "refuse", "needs",
                        "operands", "forms", "commands", "why_not", "same_as", "reads",
                        "not_reads"}));
  }
  Entry entry;
  entry.style = TRY(read_choice(node["style"],
                                {"mixed", "gnu", "posix", "words", "plain", "tar", "ps", "test"},
                                parent.style));
  entry.tolerates =
      TRY(read_choice(node["tolerates"], {"nothing", "globs", "anything"}, parent.tolerates));
  entry.why_not = TRY(node["why_not"].text());
  entry.same_as = TRY(node["same_as"].text());
  for (const auto& definition : TRY(node["values"].entries())) {
    auto value = TRY(read_value(definition, values));
    values.insert_or_assign(std::string{definition.key()}, std::move(value));
  }
  TRY(read_options(entry, node["options"], values, false));
  TRY(read_options(entry, node["leading"], values, true));
  TRY(read_refusals(entry, node["refuse"]));
  TRY(read_forms(entry, node, values));
  for (const auto& command : TRY(node["commands"].entries())) {
    const auto child = std::make_shared<const Entry>(TRY(read_level(command, entry, values)));
    auto names = command.key();
    for (auto name = take_word(names); !name.empty(); name = take_word(names)) {
      entry.commands.insert_or_assign(std::string{name}, child);
    }
  }
  return entry;
}

}  // namespace

Result<Entry> read_entry(const yaml::Node& node) { return read_level(node, {}, standard_values()); }

}  // namespace sshgate::policy::catalogue
