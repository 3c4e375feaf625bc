#include "output/query.hpp"

#include <re2/filtered_re2.h>
#include <re2/re2.h>

#include "base/os/lines.hpp"
#include "base/utf8.hpp"
#include "output/secrets/characters.hpp"
#include "output/secrets/literal_scanner.hpp"

namespace sshgate::output {
namespace {

constexpr std::size_t kLongestStoredLine = std::size_t{8} << 20U;

std::size_t start_of_line(std::string_view text, std::size_t at) {
  return text.substr(0, at).rfind('\n') + 1;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) < 0x80U; });
}

// Whole lines of a stream; `text` holds several, and `number` is that of the first.
using BlockVisitor = std::function<bool(const FoundLine&)>;

Result<> for_each_stored_block(const StoredStream& stored, const BlockVisitor& visit) {
  FoundLine block{.number = 1};
  bool goes_on = true;
  TRY(os::for_each_block({stored.head.get(), 0, stored.head_bytes}, kLongestStoredLine,
                         [&](std::string_view text) {
                           block.text = text;
                           goes_on = visit(block);
                           block.number += count_lines(text);
                           block.offset += text.size();
                           return goes_on;
                         }));
  if (goes_on && !stored.tail.empty()) {
    visit({stored.lines_before_tail + 1, stored.head_bytes + stored.gone_bytes, stored.tail});
  }
  return {};
}

// Visits the block's lines that the range and the filter select. False once no more are wanted.
bool select_lines(const FoundLine& block, const Query& query, const BlockVisitor& visit) {
  const auto text = block.text;
  if (block.number + count_lines(text) < query.first_line) return true;
  std::uint64_t number = block.number;
  std::size_t counted = 0;
  const auto take_line_at = [&](std::size_t at) {
    const std::size_t begin = start_of_line(text, at);
    number += count_lines(text.substr(counted, begin - counted));
    counted = begin;
    if (number < query.first_line || number > query.last_line) return number < query.first_line;
    return visit({number, block.offset + begin,
                  text.substr(begin, end_of_line(text, at) + 1 - begin), at - begin});
  };
  if (query.filter) {
    return block.number <= query.last_line && query.filter->for_each_match(text, take_line_at);
  }
  for (std::size_t at = 0; at < text.size(); at = end_of_line(text, at) + 1) {
    if (!take_line_at(at)) return false;
  }
  return true;
}

}  // namespace

struct LineFilter::Compiled {
  re2::FilteredRE2 pattern{static_cast<int>(LiteralScanner::kShortestLiteral)};
  // Of words one of which every match holds, if there are such: several times faster than RE2.
  std::optional<LiteralScanner> required_words;
};

Result<LineFilter> LineFilter::compile(const std::string& pattern) {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_never_nl(true);
  const auto source = "(?m)" + pattern;
  auto compiled = std::make_shared<Compiled>();
  if (int id = 0; compiled->pattern.Add(source, options, &id) != RE2::NoError) {
    return fail(ErrorCode::invalid,
                quote(pattern) + " is not a valid pattern: " + RE2{pattern, options}.error(),
                "use RE2 syntax, which has no lookaround; put \\Q before literal text");
  }
  std::vector<std::string> words;
  compiled->pattern.Compile(&words);
  std::vector<int> possible_without_words;
  compiled->pattern.AllPotentials({}, &possible_without_words);
  if (possible_without_words.empty() && !words.empty() && std::ranges::all_of(words, is_ascii)) {
    compiled->required_words.emplace(words);
  }
  LineFilter filter;
  filter.compiled_ = std::move(compiled);
  return filter;
}

bool LineFilter::for_each_match(std::string_view lines,
                                const std::function<bool(std::size_t)>& visit) const {
  if (lines.ends_with('\n')) lines.remove_suffix(1);
  const RE2& pattern = compiled_->pattern.GetRE2(0);
  std::size_t next = 0;
  const auto search = [&](std::size_t begin, std::size_t end) {
    re2::StringPiece match;
    for (next = begin; next <= end && pattern.Match({lines.data(), lines.size()}, next, end,
                                                    RE2::UNANCHORED, &match, 1);) {
      const auto at = static_cast<std::size_t>(match.data() - lines.data());
      if (!visit(at)) return false;
      next = end_of_line(lines, at) + 1;
    }
    next = end + 1;
    return true;
  };
  if (!compiled_->required_words) return search(0, lines.size());
  return std::ranges::all_of(compiled_->required_words->scan(lines), [&](const auto& hit) {
    return hit.begin < next || search(start_of_line(lines, hit.begin), end_of_line(lines, hit.end));
  });
}

Result<> find_lines(const StoredStream& stored, Query query,
                    const std::function<bool(const FoundLine&)>& visit) {
  const auto each_selected = [&](const BlockVisitor& take) {
    return for_each_stored_block(
        stored, [&](const FoundLine& block) { return select_lines(block, query, take); });
  };
  if (!query.tail) return each_selected(visit);

  // Counting first keeps memory bounded, however long the tail.
  std::uint64_t count = 0;
  if (query.filter) {
    TRY(each_selected([&](const FoundLine&) { return ++count > 0; }));
    return each_selected(
        [&](const FoundLine& line) { return count-- > *query.tail || visit(line); });
  }
  TRY(for_each_stored_block(stored, [&](const FoundLine& block) {
    count = block.number + count_lines(block.text.substr(0, block.text.size() - 1));
    return true;
  }));
  count = std::min(count, query.last_line);
  query.first_line = std::max(query.first_line, count - std::min(count, *query.tail) + 1);
  return each_selected(visit);
}

Result<StoredBytes> read_from(const StoredStream& stored, std::uint64_t offset,
                              std::size_t max_bytes) {
  if (offset < stored.head_bytes) {
    const auto end = offset + std::min<std::uint64_t>(max_bytes, stored.head_bytes - offset);
    auto bytes = TRY(os::read_range({stored.head.get(), offset, end}));
    return StoredBytes{offset, std::move(bytes)};
  }
  const std::uint64_t tail_offset = stored.head_bytes + stored.gone_bytes;
  offset = std::clamp(offset, tail_offset, stored.size());
  return StoredBytes{offset, stored.tail.substr(offset - tail_offset, max_bytes)};
}

Result<Excerpt> excerpt_since(const StoredStream& stored, std::uint64_t offset,
                              const ExcerptStyle& style) {
  constexpr std::size_t kEndBytes = 2 * kAnswerBytes;
  const std::uint64_t tail_begin =
      stored.size() - std::min<std::uint64_t>(stored.size(), kEndBytes);
  Ends ends;
  for (std::uint64_t wanted = offset; offset < stored.size();
       wanted = std::max(offset, tail_begin)) {
    const auto piece = TRY(read_from(stored, wanted, kEndBytes));
    if (piece.bytes.empty()) break;
    ends.skip(piece.offset - offset);
    ends.append(piece.bytes);
    offset = piece.offset + piece.bytes.size();
  }
  return ends.excerpt(style);
}

}  // namespace sshgate::output
