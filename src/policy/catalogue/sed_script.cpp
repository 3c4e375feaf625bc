#include "policy/catalogue/script_cursor.hpp"
#include "policy/catalogue/scripts.hpp"

namespace sshgate::policy::catalogue {
namespace {

constexpr std::string_view kSedBlanks = " \t";
constexpr std::string_view kSedDelimiters = "/|#,:;@!%~_=+-.&'\"";

// True also where there is no address.
bool take_sed_address(ScriptCursor& cursor) {
  cursor.take_all_of(kSedBlanks);
  if (cursor.at_any_of("/\\")) {
    cursor.take_if("\\");
    if (!cursor.at_any_of(kSedDelimiters) || !cursor.take_regex(cursor.take())) return false;
    cursor.take_all_of("IM");
  } else {
    cursor.take_all_of("0123456789$~+");
  }
  cursor.take_all_of(kSedBlanks);
  return true;
}

// What follows the letter of a command that neither touches a file nor runs a program.
bool take_sed_arguments(char command, ScriptCursor& cursor) {
  const auto is_one_of = [command](std::string_view letters) {
    return letters.find(command) != std::string_view::npos;
  };
  if (is_one_of("sy")) {
    if (!cursor.at_any_of(kSedDelimiters)) return false;
    const char delimiter = cursor.take();
    if (!cursor.take_regex(delimiter) || !cursor.take_string(delimiter)) return false;
    cursor.take_all_of("gpiImM0123456789");
    return true;
  }
  // After a final backslash the text goes on, even into the next -e.
  if (is_one_of("aic#")) return !cursor.take_rest_of_line().ends_with('\\');
  cursor.take_all_of(kSedBlanks);
  if (is_one_of(":btT")) {
    cursor.take_all_of(kNameCharacters);
    // A label may hold `#`, which would hide from us what follows it.
    return !cursor.at_any_of("#");
  }
  if (is_one_of("qQl")) cursor.take_all_of(kDigits);
  return is_one_of("qQlpPdDnNgGhHxzF=}");
}

}  // namespace

std::optional<std::string> object_to_sed(std::string_view script) {
  constexpr const char* kUnclear = "has syntax that is not known to only read";
  ScriptCursor cursor{script};
  for (cursor.take_all_of("; \t\n"); !cursor.at_end(); cursor.take_all_of("; \t\n")) {
    if (!take_sed_address(cursor)) return kUnclear;
    if (cursor.take_if(",") && !take_sed_address(cursor)) return kUnclear;
    cursor.take_all_of("! \t");
    if (cursor.take_if("{")) continue;
    // As a command or as a flag of `s`.
    const bool understood = cursor.at_any_of("wWerR") || take_sed_arguments(cursor.take(), cursor);
    if (!understood) return kUnclear;
    cursor.take_all_of(kSedBlanks);
    if (cursor.at_any_of("wW")) return "writes a file";
    if (cursor.at_any_of("e")) return "runs a command";
    if (cursor.at_any_of("rR")) return "reads another file";
    if (!cursor.at_end() && !cursor.at_any_of(";\n}#")) return kUnclear;
  }
  return std::nullopt;
}

}  // namespace sshgate::policy::catalogue
