#include "ops/requests/news.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/utf8.hpp"
#include "gate/heard.hpp"
#include "ops/output/recording.hpp"

namespace sshgate::ops::requests {
namespace {

constexpr std::size_t kNewsPiece = std::size_t{256} << 10U;
constexpr std::size_t kLongestSearchedLine = std::size_t{64} << 10U;
constexpr std::size_t kLongestShownMatch = 500;

std::string_view last_line_of(std::string_view text) { return text.substr(text.rfind('\n') + 1); }

std::optional<std::size_t> first_match(const output::LineFilter& filter, std::string_view lines) {
  std::optional<std::size_t> first;
  filter.for_each_match(lines, [&](std::size_t at) {
    first = at;
    return false;
  });
  return first;
}

}  // namespace

News::News(gate::Call& call, std::string id, std::optional<output::LineFilter> until)
    : call_(call), id_(std::move(id)), until_(std::move(until)) {
  const auto heard = call.services.resident<gate::Heard>().by(call.caller.origin.session, id_);
  for (std::size_t index = 0; index < sides_.size(); ++index) {
    sides_.at(index).stream = static_cast<Stream>(index);
    sides_.at(index).began_at = sides_.at(index).offset = heard.at(index);
  }
}

Result<> News::look(const std::string& host, bool ended) {
  for (auto& side : sides_) {
    const auto stored =
        output_store(call_.services).find({call_.caller.uid, id_, host}, side.stream);
    if (!stored) continue;
    if (!std::exchange(side.stored, true) && until_) TRY(recall_line(side, *stored));
    TRY(read_on(side, *stored, ended));
  }
  return {};
}

// A line of which the caller has heard the start can still match, unless that start did.
Result<> News::recall_line(Side& side, const output::StoredStream& stored) const {
  const auto size = std::min<std::uint64_t>(side.offset, kLongestSearchedLine);
  const auto before = TRY(output::read_from(stored, side.offset - size, size));
  const auto line = last_line_of(before.bytes);
  if (!first_match(*until_, line)) side.line = line;
  return {};
}

Result<> News::read_on(Side& side, const output::StoredStream& stored, bool ended) {
  while (side.offset < stored.size() && !call_.stop().requested()) {
    const auto piece = TRY(output::read_from(stored, side.offset, kNewsPiece));
    if (piece.bytes.empty()) break;
    side.ends.skip(piece.offset - side.offset);
    side.lacks_part = side.lacks_part || piece.offset > side.offset;
    std::string_view bytes = piece.bytes;
    const bool searches = until_ && !match_;
    const auto through_match = searches ? search(side, bytes) : bytes.size();
    const bool stops = searches && match_ && !ended;
    if (stops) bytes = bytes.substr(0, through_match);
    side.offset = piece.offset + bytes.size();
    forward(side, bytes);
    if (stops) break;
  }
  return {};
}

// Returns how many of the bytes lead up to the end of the line that matches.
std::size_t News::search(Side& side, std::string_view bytes) {
  const auto earlier = side.line.size();
  const std::string text = side.line + std::string{bytes};
  const auto at = first_match(*until_, text);
  if (!at) {
    side.line = output::last_bytes(last_line_of(text), kLongestSearchedLine);
    return bytes.size();
  }
  const auto end = std::min(text.find('\n', *at), text.size());
  const auto line = last_line_of(std::string_view{text}.substr(0, end));
  match_ = to_valid_utf8(output::first_bytes(output::tidy(line), kLongestShownMatch));
  return std::min(end + 1, text.size()) - earlier;
}

void News::forward(Side& side, std::string_view bytes) {
  if (!call_.caller.origin.streams) return side.ends.append(bytes);
  if (const auto limit = call_.settings->policy.options().max_output_bytes) {
    const auto allowed = output::first_bytes(bytes, *limit - side.forwarded);
    side.lacks_part = side.lacks_part || allowed.size() < bytes.size();
    bytes = allowed;
    side.forwarded = side.lacks_part ? *limit : side.forwarded + bytes.size();
  }
  side.hash.update(bytes);
  call_.front.write(side.stream, bytes, kNoDeadline);
}

void News::deliver(api::Answer& answer) {
  if (match_) answer.fields["match"] = *match_;
  const auto& [out, err] = sides_;
  if (!out.stored && !err.stored)
    return;  // The answer still has the head and tail of what expired.
  const bool gone = answer.fields.contains("gone_bytes") || answer.fields.contains("output_lost");
  json::object record{{"request", id_}};
  for (auto& side : sides_) {
    const std::string name = side.stream == Stream::out ? "stdout" : "stderr";
    auto& text = side.stream == Stream::out ? answer.text : answer.error_text;
    text.clear();
    if (!call_.caller.origin.streams) {
      const auto excerpt = side.ends.excerpt(excerpt_style(call_));
      text = to_valid_utf8(excerpt.text);
      side.lacks_part = side.lacks_part || excerpt.truncated;
      side.hash.update(text);
    }
    answer.fields[name] = text;
    answer.fields.erase(name + "_bytes");
    record[name + "_sha256"] = side.hash.hex();
  }
  const bool truncated = gone || out.lacks_part || err.lacks_part;
  const bool has_news = out.offset > out.began_at || err.offset > err.began_at;
  answer.fields["truncated"] = truncated;
  answer.altered = out.offset > out.began_at &&
                   (gone || out.lacks_part || integer_at(answer.fields, "redactions") > 0);
  std::erase_if(answer.notes, [](const auto& note) { return note.starts_with("part of "); });
  if (truncated || (!has_news && out.began_at + err.began_at > 0)) {
    answer.notes.push_back(
        fmt::format("{}; `sshgate output {}` searches all that is kept",
                    has_news ? "part of the output is left out" : "there is no new output", id_));
  }
  if (!has_news) return;
  // A caller that has cancelled or gone may never read the answer.
  if (call_.caller.origin.streams || !call_.stop().requested()) {
    call_.services.resident<gate::Heard>().mark(call_.caller.origin.session, id_,
                                                {out.offset, err.offset});
  }
  if (const auto recorded = call_.record("output", std::move(record)); !recorded) {
    answer.notes.push_back("not in the audit log: " + recorded.error().cause);
  }
}

}  // namespace sshgate::ops::requests
