#include "policy/analysis/output.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "policy/analysis/options.hpp"
#include "policy/catalogue/word_list.hpp"
#include "policy/shell/parse.hpp"

namespace sshgate::policy {
namespace {

Value lines_like(std::string pattern, bool many = true) {
  return {.patterns = {std::move(pattern)}, .many = many, .may_be_empty = true};
}

// A program's words, when its options are all known and come first.
struct PlainCall {
  LeadingOptions options;
  Fields operands;

  PlainCall(Fields words, std::string_view known) : options(known), operands(words.subspan(1)) {
    options.take(operands);
  }
  [[nodiscard]] bool is_plain(std::size_t least, std::size_t most) const {
    return options.doubt().empty() && operands.size() >= least && operands.size() <= most &&
           std::ranges::none_of(operands, &Field::may_be_option);
  }
};

Value date_output(Fields words) {
  const PlainCall call{words, "-u --utc -d= --date= -I? --iso-8601?"};
  const bool is_iso = call.options.has("-I --iso-8601");
  if (!call.is_plain(is_iso ? 0 : 1, is_iso ? 0 : 1)) return Value::unknown();
  std::string pattern = is_iso ? std::string{kDigits, '-', kToken} : "";
  const std::string format = is_iso ? "+" : call.operands.front().pattern;
  if (!format.starts_with('+') || has_wildcard(format)) return Value::unknown();
  for (std::size_t at = 1; at < format.size(); ++at) {
    if (format[at] != '%') {
      pattern += format[at];
      continue;
    }
    if (format[++at] == '-') ++at;
    const std::string_view code = std::string_view{format}.substr(at, 1);
    if (is_listed(code, "Y y m d H I M S s j u w U V W N")) {
      pattern += kDigits;
    } else if (code == "F" || code == "T" || code == "R") {
      const char separator = code == "F" ? '-' : ':';
      pattern += {kDigits, separator, kDigits};
      if (code != "R") pattern += {separator, kDigits};
    } else if (is_listed(code, "a A b B h Z p")) {
      pattern += kToken;
    } else if (is_listed(code, "e k l") && !pattern.empty()) {
      pattern += {' ', kDigits};
    } else {
      return Value::unknown();
    }
  }
  if (!has_wildcard(pattern)) return Value::unknown();
  return {.patterns = {pattern}, .may_be_empty = call.options.has("-d --date")};
}

// Commands that pass some of their input's lines on, whole.
Value filter_output(std::string_view program, Fields words, const Value& input) {
  const bool is_cut = program == "head" || program == "tail";
  const bool is_grep = program == "grep";
  const PlainCall call{words, is_cut              ? "-N -n= --lines="
                              : is_grep           ? "-v -i -E -F -w -x -m="
                              : program == "sort" ? "-r -n -h -V -u -f -z -k= -t="
                                                  : ""};
  if (!call.is_plain(is_grep ? 1 : 0, is_grep ? 1 : 0) || (is_grep && call.operands[0].many)) {
    return Value::unknown();
  }
  Value output = input;
  output.may_be_empty = output.may_be_empty || is_grep || is_cut;
  const Field* count = call.options.last("-n --lines");
  if (is_cut && ((words.size() == 2 && words[1].pattern == "-1") ||
                 (count != nullptr && count->pattern == "1"))) {
    output.many = false;
  }
  return output;
}

Value listing_output(Fields words) {
  const PlainCall call{words, "-1 -t -r -S -d -v -c -u"};
  if (!call.is_plain(1, kMaxAlternatives)) return Value::unknown();
  Value output{.many = true, .may_be_empty = true};
  for (const Field& operand : call.operands) {
    // Of a directory ls prints bare names. One that ends in .log or .gz is taken for a file.
    const std::string_view name = base_name_of(operand.pattern);
    const bool is_file = call.options.has("-d") || contains(name, ".log") || name.ends_with(".gz");
    if (!is_file || operand.is_literal()) return Value::unknown();
    output.add(operand.pattern);
  }
  return output;
}

Value matching_files_output(Fields words) {
  const PlainCall call{words, "-l -L -r -R -i -E -F -w -s -I"};
  if (!call.options.has("-l -L") || !call.is_plain(2, kMaxAlternatives) || call.operands[0].many)
    return Value::unknown();
  Value output{.many = true, .may_be_empty = true};
  for (const Field& operand : call.operands.subspan(1)) {
    const bool descends = call.options.has("-r -R");
    if (!descends && operand.is_literal()) return Value::unknown();
    output.add(descends ? operand.pattern + '/' + kAnyDepth + '/' + kAnyRun : operand.pattern);
  }
  return output;
}

Value cluster_output(Fields words) {
  const bool is_plain = std::ranges::all_of(words, [](const Field& word) {
    return !word.may_be_option() ||
           is_listed(word.pattern, "-n -l -A -o -oname --namespace=* --field-selector=*");
  });
  const std::string text = text_of(words) + ' ';
  const bool prints_names =
      std::ranges::count_if(
          words, [](const Field& word) { return word.pattern.starts_with("-o"); }) == 1 &&
      (contains(text, " -o name ") || contains(text, " -oname "));
  return is_plain && prints_names && contains(text, " get ") ? lines_like({kToken, '/', kToken})
                                                             : Value::unknown();
}

Value container_output(Fields words) {
  const auto has = [&](std::string_view names) {
    return std::ranges::any_of(words,
                               [&](const Field& word) { return is_listed(word.pattern, names); });
  };
  const bool lists = words.size() > 2 && (is_listed(words[1].pattern, "ps images") ||
                                          is_listed(words[2].pattern, "ls ps"));
  if (!lists || std::ranges::any_of(words, &Field::is_unknown) || has("-h --help"))
    return Value::unknown();
  if (has("--format*")) {
    const bool names = is_listed(words.back().pattern, "{{.Names}} {{.ID}} --format={{.Names}}");
    return names ? lines_like({kToken}) : Value::unknown();
  }
  if (!has("-q -aq -qa -qf -aqf -lq -ql --quiet")) return Value::unknown();
  return words[1].pattern == "volume" ? lines_like({kToken}) : lines_like({kDigits, kToken});
}

Value number_output(std::string_view program, Fields words) {
  const auto numbers_if = [](bool holds, bool many) {
    return holds ? lines_like({kDigits}, many) : Value::unknown();
  };
  if (program == "wc") {
    const bool counts_one = words.size() == 2 && is_listed(words[1].pattern, "-l -c -w");
    return counts_one ? Value::of({kDigits}) : Value::unknown();
  }
  if (program == "seq") {
    return numbers_if(
        std::ranges::all_of(words.subspan(1),
                            [](const Field& word) { return Value::of(word.pattern).is_number(); }),
        true);
  }
  if (program == "systemctl") {
    const std::string text = text_of(words);
    const bool shows_pid = contains(text, "-p MainPID ") || contains(text, "--property=MainPID ");
    return numbers_if(text.starts_with("systemctl show ") && words.size() <= 6 && shows_pid &&
                          contains(text, " --value") &&
                          std::ranges::count_if(words, &Field::may_be_option) == 2,
                      true);
  }
  const PlainCall call{words, program == "pidof" ? "-s -x" : "-f -x -o -n -i -c -u= -U= -P= -d="};
  const Field* delimiter = call.options.last("-d");
  if (delimiter != nullptr) {
    return delimiter->pattern == "," && call.is_plain(0, 1) ? lines_like({kDigits, kToken}, false)
                                                            : Value::unknown();
  }
  return numbers_if(call.is_plain(0, kMaxAlternatives), !call.options.has("-s -o -n -c"));
}

}  // namespace

Value paths_found_by(Fields find) {
  Fields rest = find.subspan(1);
  while (!rest.empty() && is_listed(rest.front().pattern, "-H -L -P")) rest = rest.subspan(1);
  std::vector<std::string> roots;
  for (; !rest.empty() && !is_listed(rest.front().pattern, "-* ( !"); rest = rest.subspan(1)) {
    if (rest.front().may_be_option()) return Value::unknown();
    roots.push_back(rest.front().pattern);
  }
  if (!rest.empty() && is_listed(rest.front().pattern, "-- -D -O*")) return Value::unknown();
  if (roots.empty()) roots.emplace_back(".");

  // -name narrows them down only in a plain conjunction, and ahead of every action.
  std::string name{kAnyRun};
  const bool is_conjunction = std::ranges::none_of(rest, [](const Field& word) {
    return is_listed(word.pattern, "-o -or ,") || word.is_unknown();
  });
  for (; is_conjunction && rest.size() > 1; rest = rest.subspan(1)) {
    const std::string& test = rest.front().pattern;
    const std::string& value = rest[1].pattern;
    if (test == "-name" && !value.empty() && value.find_first_of("[/") == std::string::npos) {
      name = pattern_of_glob(value);
    }
    if (is_listed(test, "-type -maxdepth -mindepth -mtime -mmin -size -user -newer -newermt")) {
      rest = rest.subspan(1);
    } else if (test != "-xdev") {
      break;
    }
  }
  Value found{.many = true, .may_be_empty = true};
  name.insert(0, {'/', kAnyDepth, '/'});
  for (const std::string& root : roots) found.add(root + name);
  return found;
}

Value output_of(Fields words, const Value& input, const Value& directory) {
  const std::string_view program = base_name_of(words.front().pattern);
  if (program == "date") return date_output(words);
  if (program == "ls") return listing_output(words);
  if (program == "kubectl") return cluster_output(words);
  if (program == "grep" && PlainCall{words, ""}.operands.size() > 1)
    return matching_files_output(words);
  if (program == "cut" && input.is_number() && PlainCall{words, "-d= -f="}.is_plain(0, 0)) {
    return lines_like({kDigits});
  }
  if (is_listed(program, "head tail sort uniq tac grep cat"))
    return filter_output(program, words, input);
  if (is_listed(program, "pgrep pidof wc seq systemctl")) return number_output(program, words);
  if (is_listed(program, "docker podman")) return container_output(words);
  if (program == "find") {
    const bool prints_more = std::ranges::any_of(words, [](const Field& word) {
      return word.is_unknown() ||
             is_listed(word.pattern, "-printf -fprint* -ls -fls -exec* -ok* -help -version --*");
    });
    return prints_more ? Value::unknown() : paths_found_by(words);
  }
  if (program == "which" || program == "command") {
    const PlainCall call{words, "-v"};
    if (call.is_plain(1, 1) && !contains(call.operands[0].pattern, "/") && !call.operands[0].many) {
      return lines_like(std::string{"/usr/"} + kToken + '/' + call.operands[0].pattern, false);
    }
  }
  if (is_listed(program, "realpath readlink") && PlainCall{words, "-f -e"}.is_plain(1, 1) &&
      (program == "realpath" || words.size() == 3)) {
    return lines_like({'/', kAnyDepth, '/', kAnyRun}, words.back().many);
  }
  const std::string text = words.size() <= 2 ? text_of(words) : "";
  if (text == "pwd") return directory;
  if (text == "nproc" || text == "id -u" || text == "id -g") return Value::of({kDigits});
  if (text == "whoami" || text == "id -un" || text == "uname -r" || text == "uname -m" ||
      text == "hostname" || text == "hostname -s" || text == "hostname -f") {
    return {.patterns = {{kToken}}, .may_be_empty = program == "hostname"};
  }
  return Value::unknown();
}

}  // namespace sshgate::policy
