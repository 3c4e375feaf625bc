#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "edit/operation.hpp"

namespace sshgate::edit {
namespace {

using Splices = std::vector<Splice>;
constexpr std::size_t kMostMatches = 1'000'000;
constexpr std::size_t kMatchesNamed = 8;

Failure grows_too_large() {
  return fail(ErrorCode::invalid,
              fmt::format("the edit has over {} matches or makes the file larger than {}",
                          kMostMatches, format_size(kLargestText)),
              "narrow the edit, or download the file, change it and upload it");
}

Failure no_match(std::string_view wanted) {
  return fail(ErrorCode::failed, quote(wanted) + " is not in the file; nothing was changed",
              "`sshgate read` the file and copy the text exactly, with its spaces and tabs");
}

Failure ambiguous(std::string_view view, std::string_view wanted, const Splices& matches,
                  std::string_view other_way) {
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < std::min(matches.size(), kMatchesNamed); ++i) {
    lines.push_back(
        std::to_string(1 + std::ranges::count(view.substr(0, matches[i].offset), '\n')));
  }
  return fail(
      ErrorCode::failed,
      fmt::format("{} matches {} times (line {}{}); nothing was changed", quote(wanted),
                  matches.size(), join(lines, ", "), matches.size() > kMatchesNamed ? ", ..." : ""),
      fmt::format("include more of the text around it, or {}", other_way));
}

// The view has LF alone, and so must whatever is matched with it or put into it.
std::string with_line_feeds(std::string_view text) {
  std::string plain;
  for (const auto line : lines_of(text)) {
    const bool crlf = line.ends_with("\r\n");
    plain.append(line.substr(0, line.size() - (crlf ? 2 : 0))).append(crlf ? "\n" : "");
  }
  return plain;
}

Result<std::string> expand(std::string_view form, const std::vector<re2::StringPiece>& groups) {
  static const RE2 kReference{R"([$\\](\d)|\$\{(\d{1,3})\}|(\$[&$]|\\[nt\\]))"};
  std::string text;
  for (re2::StringPiece rest{form.data(), form.size()}; !rest.empty();) {
    std::string digit;
    std::string braced;
    std::string escape;
    if ((rest[0] != '$' && rest[0] != '\\') ||
        !RE2::Consume(&rest, kReference, &digit, &braced, &escape)) {
      text += rest[0];
      rest.remove_prefix(1);
    } else if (escape.empty() || escape == "$&") {
      const auto group = static_cast<std::size_t>(parse_integer(digit + braced).value_or(0));
      if (group >= groups.size()) {
        return fail(ErrorCode::invalid, fmt::format("the pattern has no group {}", group),
                    R"(write $$ for a dollar sign and \\ for a backslash)");
      }
      text.append(groups[group].begin(), groups[group].end());
    } else {
      text += escape == "\\n" ? '\n' : escape == "\\t" ? '\t' : escape[1];
    }
  }
  return text;
}

class Planner {
 public:
  Planner(std::string_view view, bool utf8) : view_(view), utf8_(utf8) {}

  Result<Splices> operator()(const Replace& edit) const {
    const auto search = with_line_feeds(edit.search);
    if (search.empty()) {
      return fail(ErrorCode::invalid, "the text to search for is empty",
                  "give the text to replace, or add lines with --content");
    }
    // Matches that overlap are ambiguous too.
    auto matches =
        TRY(occurrences(search, edit.all ? search.size() : 1, with_line_feeds(edit.replacement)));
    return one_or_all(std::move(matches), search, edit.all);
  }

  Result<Splices> operator()(const ReplacePattern& edit) const {
    auto matches = TRY(matches_of(edit));
    return one_or_all(std::move(matches), edit.pattern, edit.all || contains(edit.flags, "g"));
  }

  Result<Splices> operator()(const InsertAt& edit) const {
    const auto lines = lines_of(view_);
    if (edit.line > std::ssize(lines)) return past_the_end(edit.line, lines.size());
    return insertion(offset_of_line(lines, edit.line), edit.content);
  }

  Result<Splices> operator()(const InsertNear& edit) const {
    const auto anchor = with_line_feeds(edit.anchor);
    if (anchor.empty()) return no_match(anchor);
    auto matches = TRY(occurrences(anchor, 1, ""));
    if (matches.empty()) matches = matches_of({.pattern = anchor}).value_or(Splices{});
    if (matches.empty()) return no_match(anchor);
    const auto& match = matches.front();
    if (view_.find('\n', match.offset) < matches.back().offset) {
      return ambiguous(view_, anchor, matches, "give a line number with --insert-at");
    }
    if (edit.before) return insertion(view_.substr(0, match.offset).rfind('\n') + 1, edit.content);
    const auto end = view_.find('\n', match.offset + std::max<std::size_t>(match.length, 1) - 1);
    return insertion(end == std::string_view::npos ? view_.size() : end + 1, edit.content);
  }

  Result<Splices> operator()(const DeleteLines& edit) const {
    const auto lines = lines_of(view_);
    const bool open_ended = edit.last == std::numeric_limits<std::int64_t>::max();
    const auto furthest = open_ended ? edit.first : edit.last;
    if (furthest > std::ssize(lines)) return past_the_end(furthest, lines.size());
    const auto start = offset_of_line(lines, edit.first - 1);
    return Splices{{start, offset_of_line(lines, edit.last) - start, ""}};
  }

 private:
  static Failure past_the_end(std::int64_t line, std::size_t lines) {
    return fail(
        ErrorCode::failed,
        fmt::format("there is no line {}: the file has {}; nothing was changed", line, lines),
        "`sshgate read` the file to see its lines");
  }

  [[nodiscard]] std::size_t offset_of_line(const std::vector<std::string_view>& lines,
                                           std::int64_t index) const {
    return index < std::ssize(lines) ? lines[index].data() - view_.data() : view_.size();
  }

  // Whole lines; a file that lacks its last line feed goes on lacking it.
  [[nodiscard]] Splices insertion(std::size_t offset, std::string_view content) const {
    auto text = with_line_feeds(content);
    if (text.ends_with('\n')) text.pop_back();
    const bool mid_line = offset > 0 && view_[offset - 1] != '\n';
    return {{offset, 0, mid_line ? '\n' + text : text + '\n'}};
  }

  [[nodiscard]] Result<Splices> one_or_all(Splices matches, std::string_view wanted,
                                           bool all) const {
    if (matches.empty()) return no_match(wanted);
    if (matches.size() > 1 && !all) return ambiguous(view_, wanted, matches, "add --all");
    return matches;
  }

  [[nodiscard]] Result<Splices> occurrences(std::string_view search, std::size_t stride,
                                            const std::string& replacement) const {
    Splices found;
    for (auto at = view_.find(search); at != std::string_view::npos;
         at = view_.find(search, at + stride)) {
      if (found.size() >= kMostMatches || found.size() * replacement.size() > kLargestText) {
        return grows_too_large();
      }
      found.push_back({at, search.size(), replacement});
    }
    return found;
  }

  [[nodiscard]] Result<Splices> matches_of(const ReplacePattern& edit) const {
    if (edit.flags.find_first_not_of("gims") != std::string::npos) {
      return fail(ErrorCode::invalid, quote(edit.flags) + " are not flags of a pattern",
                  "use g (every match), i (any letter case) or s (a dot matches a line feed)");
    }
    RE2::Options options{utf8_ ? RE2::DefaultOptions : RE2::Latin1};
    options.set_log_errors(false);
    options.set_case_sensitive(!contains(edit.flags, "i"));
    options.set_dot_nl(contains(edit.flags, "s"));
    const RE2 pattern{"(?m)" + edit.pattern, options};
    if (!pattern.ok()) {
      return fail(ErrorCode::invalid, "the pattern is not valid: " + printable(pattern.error()),
                  "use RE2's syntax, which has no lookaround and no backreferences");
    }
    std::vector<re2::StringPiece> groups(pattern.NumberOfCapturingGroups() + 1);
    const auto form = with_line_feeds(edit.replacement);
    Splices found;
    std::size_t added = 0;
    for (std::size_t at = 0;
         at <= view_.size() &&
         pattern.Match({view_.data(), view_.size()}, at, view_.size(), RE2::UNANCHORED,
                       groups.data(), static_cast<int>(groups.size()));) {
      const std::size_t offset = groups[0].data() - view_.data();
      const bool adjoins = !found.empty() && found.back().offset + found.back().length == offset;
      const bool after_last_line = offset == view_.size() && view_.ends_with('\n');
      at = offset + std::max<std::size_t>(groups[0].size(), 1);
      while (utf8_ && at < view_.size() && is_utf8_continuation(view_[at])) ++at;
      // As in sed, no empty match follows another match, nor the last line.
      if (groups[0].empty() && (adjoins || after_last_line)) continue;
      auto text = TRY(expand(form, groups));
      added += text.size();
      if (found.size() >= kMostMatches || added > kLargestText) return grows_too_large();
      found.push_back({offset, groups[0].size(), std::move(text)});
    }
    return found;
  }

  std::string_view view_;
  bool utf8_;
};

// Whether it has more characters beyond ASCII, encoded as UTF-8, than the text that it replaces.
bool adds_utf8(const Splice& splice, std::string_view view) {
  const auto count = [](std::string_view text) {
    static const RE2 kCharacter{R"([\xC2-\xF4][\x80-\xBF])", RE2::Latin1};
    re2::StringPiece rest{text.data(), text.size()};
    std::size_t found = 0;
    while (RE2::FindAndConsume(&rest, kCharacter)) ++found;
    return found;
  };
  return count(splice.text) > count(view.substr(splice.offset, splice.length));
}

Result<> apply_one(Document& document, const Operation& operation, bool utf8) {
  auto splices = TRY(std::visit(Planner{document.view(), utf8}, operation));
  if (!utf8 && std::ranges::any_of(splices, [&](const Splice& splice) {
        return adds_utf8(splice, document.view());
      })) {
    return fail(ErrorCode::invalid,
                "the file is not UTF-8, so new text outside ASCII would mix two encodings",
                "download the file, change it in its own encoding and upload it");
  }
  TRY(document.apply(std::move(splices)));
  if (document.view().size() > kLargestText) return grows_too_large();
  return {};
}

}  // namespace

Result<Document> apply_all(Document document, const std::vector<Operation>& operations) {
  const auto before = document.bytes();
  const bool utf8 = is_valid_utf8(before);
  for (std::size_t i = 0; i < operations.size(); ++i) {
    auto applied = apply_one(document, operations[i], utf8);
    if (applied) continue;
    if (operations.size() > 1) applied.error().cause.insert(0, fmt::format("edit {}: ", i + 1));
    return fail(std::move(applied).error());
  }
  if (count_markers(document.bytes()) > count_markers(before)) return new_marker_refused();
  return document;
}

}  // namespace sshgate::edit
