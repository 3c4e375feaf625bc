#include "ssh/config/directives.hpp"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/utf8.hpp"

namespace sshgate::ssh {
namespace {

// Nothing if a quotation is left open.
std::optional<std::vector<std::string>> split_config_words(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char open_quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (open_quote == 0 && (letter == ' ' || letter == '\t')) {
      in_word = false;
      continue;
    }
    if (!in_word && letter == '#') break;
    if (!in_word) words.emplace_back();
    in_word = true;
    const auto next = text.substr(at + 1, 1);
    if (letter == '\\' && !next.empty() && contains(open_quote == 0 ? "'\"\\ " : "'\"\\", next)) {
      words.back() += text[++at];
    } else if (open_quote == 0 && (letter == '"' || letter == '\'')) {
      open_quote = letter;
    } else if (letter == open_quote) {
      open_quote = 0;
    } else {
      words.back() += letter;
    }
  }
  if (open_quote != 0) return std::nullopt;
  return words;
}

}  // namespace

Failure Directive::error(std::string_view fault) const {
  return fail({.code = ErrorCode::invalid,
               .cause = fmt::format("ssh_config, line {}: {}", split(place, ':').back(), fault),
               .next_step = "the operator mends that line; `sshgate host test` names the file",
               .detail = printable(place)});
}

Result<std::vector<Directive>> parse_directives(std::string_view bytes,
                                                std::string_view file_name) {
  auto text = normalise_text_file(bytes);
  std::ranges::replace(text, '\r', '\n');  // Else one comment could swallow a whole file.
  std::vector<Directive> directives;
  std::size_t number = 0;
  for (const auto untrimmed : split(text, '\n')) {
    ++number;
    const auto line = trim(untrimmed);
    if (line.empty() || line.starts_with('#')) continue;
    const auto keyword = line.substr(0, std::min(line.find_first_of(" \t="), line.size()));
    auto rest = trim(line.substr(keyword.size()));
    if (rest.starts_with('=')) rest = trim(rest.substr(1));
    Directive directive{.keyword = to_lower(keyword),
                        .rest = std::string{rest},
                        .place = fmt::format("{}:{}", file_name, number)};
    if (line.find('\0') != std::string_view::npos) {
      return directive.error("it is not plain text; save the file as UTF-8");
    }
    // A line that looks like Host or ProxyJump and is not must not pass as an unknown keyword.
    if (std::ranges::any_of(keyword, [](unsigned char each) { return each > '~' || each < ' '; })) {
      return directive.error("its keyword holds an invisible or unusual character");
    }
    auto words = split_config_words(rest);
    if (!words) return directive.error("a quotation is not closed");
    if (words->empty()) return directive.error("a keyword has no value");
    directive.words = std::move(*words);
    directives.push_back(std::move(directive));
  }
  return directives;
}

}  // namespace sshgate::ssh
