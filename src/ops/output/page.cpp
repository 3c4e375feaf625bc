#include "ops/output/page.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "ops/output/recording.hpp"

namespace sshgate::ops {
namespace {

constexpr std::size_t kStreamedPageBytes = std::size_t{64} << 10U;
// Of a longer line, an answer shows this much around the match.
constexpr std::size_t kLongestPagedLine = 2048;

}  // namespace

OutputPage::OutputPage(gate::Call& call, Stream stream)
    : call_(call),
      stream_(stream),
      streams_(call.caller.origin.streams),
      limit_(streams_ ? call.settings->policy.options().max_output_bytes.value_or(UINT64_MAX)
                      : excerpt_style(call).max_bytes) {}

Result<> OutputPage::add_lines(const output::StoredStream& stored, const output::Query& query,
                               const std::string& label) {
  if (full_) return {};
  return output::find_lines(stored, query, [&](const output::FoundLine& line) {
    const auto prefix = query.filter ? fmt::format("{}{}:", label, line.number) : label;
    return add_line(line, prefix, query.tail.has_value()) && !call_.stop().requested();
  });
}

bool OutputPage::add_line(const output::FoundLine& line, std::string prefix, bool keep_last) {
  std::string shown = std::move(prefix);
  const bool labelled = !shown.empty();
  const auto longest = streams_ ? limit_ : std::min<std::uint64_t>(kLongestPagedLine, limit_ / 2);
  if (line.text.size() > longest) {
    const auto before = output::last_bytes(line.text.substr(0, line.match), longest / 4);
    const std::size_t begin = line.match - before.size();
    shown +=
        fmt::format("[part of a line of {} bytes, from offset {}] {}", line.text.size(),
                    line.offset + begin, output::first_bytes(line.text.substr(begin), longest));
    left_out_ = "a long line is cut; `offset` reads on from any byte";
  } else {
    shown += line.text;
  }
  if (!shown.ends_with('\n') && (labelled || line.text.size() > longest)) shown += '\n';
  while (keep_last && !streams_ && shown.size() > room() && lines_ > 0) {
    text_.erase(0, std::min(text_.find('\n'), text_.size() - 1) + 1);
    size_ = text_.size();
    --lines_;
    left_out_ = "only the last lines fit";
  }
  if (shown.size() > room()) {
    full_ = true;
    left_out_ = fmt::format("there is more; go on with `lines` set to {}:", line.number);
    return false;
  }
  ++lines_;
  append(shown);
  return true;
}

Result<> OutputPage::add_bytes(const output::StoredStream& stored, std::uint64_t offset) {
  while (offset < stored.size() && !full_ && !call_.stop().requested()) {
    const auto piece = TRY(output::read_from(stored, offset, kStreamedPageBytes));
    if (piece.bytes.empty()) break;
    const auto fitting = output::first_bytes(piece.bytes, room());
    lines_ += output::count_lines(fitting);
    append(fitting);
    offset = piece.offset + fitting.size();
    full_ = fitting.size() < piece.bytes.size();
    if (full_) left_out_ = fmt::format("there is more; go on with `offset` set to {}", offset);
  }
  return {};
}

void OutputPage::append(std::string_view bytes) {
  size_ += bytes.size();
  redacted_ = redacted_ || contains(bytes, output::kRedacted);
  text_ += bytes;
  if (!streams_ || text_.size() < kStreamedPageBytes) return;
  hash_.update(text_);
  call_.front.write(stream_, text_, kNoDeadline);
  text_.clear();
}

std::string OutputPage::finish(api::Answer& answer) {
  const char* name = stream_ == Stream::out ? "stdout" : "stderr";
  if (!streams_)
    text_ = to_valid_utf8(excerpt_style(call_).for_model ? output::tidy(text_) : text_);
  hash_.update(text_);
  answer.fields[name] = text_;
  answer.fields["lines"] =
      static_cast<std::uint64_t>(integer_at(answer.fields, "lines").value_or(0)) + lines_;
  answer.fields["truncated"] = flag_at(answer.fields, "truncated") || !left_out_.empty();
  if (!left_out_.empty()) answer.notes.push_back(fmt::format("{}: {}", name, left_out_));
  // Nobody takes numbered matches for a copy.
  const bool unfaithful = !left_out_.empty() || (redacted_ && !call_.args.has("grep"));
  if (unfaithful && stream_ == Stream::out) answer.altered = true;
  (stream_ == Stream::out ? answer.text : answer.error_text) = std::move(text_);
  return hash_.hex();
}

}  // namespace sshgate::ops
