#include "output/secrets/private_keys.hpp"

#include "base/text.hpp"
#include "output/secrets/characters.hpp"

namespace sshgate::output {
namespace {

constexpr std::size_t kLongestKeyLabel = 40;
constexpr std::size_t kSureKeyRun = 16;

// The base64 in a line of a key, whatever `grep -n`, a log or a program's quotes put around it.
std::optional<Span> key_material_in(std::string_view line, bool before_footer) {
  std::optional<Span> material;
  Span last;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const Span run{at, skip(line, at, is_base64)};
    if (run.end == run.begin) continue;
    if (run.end - run.begin >= kSureKeyRun) material = {material.value_or(run).begin, run.end};
    last = run;
    at = run.end;
  }
  if (material) return Span{material->begin, before_footer ? last.end : material->end};
  // The last line of a body is short.
  const auto run = line.substr(last.begin, last.end - last.begin);
  const bool short_line = !run.empty() && run.size() % 4 == 0 &&
                          (run == trim(line) || run.ends_with('=') || run.starts_with('='));
  return short_line ? std::optional{last} : std::nullopt;
}

std::size_t footer_in(std::string_view line) {
  std::size_t at = line.find("END ");
  while (at != std::string_view::npos && char_at(line, at - 1) != '-' &&
         char_at(line, at - 2) != '-') {
    at = line.find("END ", at + 1);
  }
  return at;
}

bool is_key_preamble(std::string_view line) {
  return std::ranges::none_of(line, is_letter) || contains(line, "Proc-Type:") ||
         contains(line, "DEK-Info:") || contains(line, "Version:") || contains(line, "Comment:");
}

}  // namespace

std::optional<std::size_t> key_body_after(const Sighting& seen) {
  const auto text = seen.text;
  if (text[seen.end - 1] == ':') return end_of_line(text, seen.end);  // PuTTY's format.
  const std::size_t earliest = seen.begin - std::min(seen.begin, kLongestKeyLabel);
  const auto before = text.substr(earliest, seen.begin - earliest);
  const auto is_label = [](char c) { return is_upper(c) || is_digit(c) || c == ' '; };
  if (!contains(before.substr(skip_back(before, before.size(), is_label)), "BEGIN ")) {
    return std::nullopt;
  }
  const std::size_t dashes = skip(text, seen.end, is_label);
  if (char_at(text, dashes) != '-') return std::nullopt;
  return skip(text, dashes, [](char c) { return c == '-'; });
}

KeyEnd find_key_body(std::string_view text, std::size_t at, std::vector<Span>& spans) {
  while (at < text.size()) {
    const bool follows_header = at > 0 && text[at - 1] != '\n';
    const std::size_t line_end = end_of_line(text, at);
    auto line = text.substr(at, line_end - at);
    const std::size_t footer = footer_in(line);
    const bool has_footer = footer != std::string_view::npos;
    line = line.substr(0, footer);
    if (const auto material = key_material_in(line, has_footer)) {
      spans.push_back({at + material->begin, at + material->end});
    } else if (!has_footer && !follows_header && !is_key_preamble(line)) {
      return {.at = at};
    }
    if (has_footer) return {.at = at + footer};
    at = line_end + 1;
  }
  return {.at = text.size(), .open = true};
}

}  // namespace sshgate::output
