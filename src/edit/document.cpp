#include "edit/document.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "output/redaction.hpp"

namespace sshgate::edit {
namespace {

using output::kRedacted;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr auto kNowhere = std::string_view::npos;

std::string_view without_ending(std::string_view line) {
  if (line.ends_with('\n')) line.remove_suffix(line.ends_with("\r\n") ? 2 : 1);
  return line;
}

}  // namespace

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

std::size_t count_markers(std::string_view text) {
  std::size_t count = 0;
  while (const void* found = text.empty() ? nullptr
                                          : ::memmem(text.data(), text.size(), kRedacted.data(),
                                                     kRedacted.size())) {
    text.remove_prefix(static_cast<const char*>(found) - text.data() + kRedacted.size());
    ++count;
  }
  return count;
}

Failure new_marker_refused() {
  return fail(ErrorCode::invalid,
              fmt::format("the new content has {} where the file has not: writing it would "
                          "destroy the secret that it stands for",
                          kRedacted),
              "use `edit` on the text around the marker, or `download` for the exact bytes");
}

Result<Document> Document::from(std::string_view bytes, std::string_view masked) {
  Document document;
  if (bytes.starts_with(kByteOrderMark)) {
    document.byte_order_mark_ = kByteOrderMark;
    bytes.remove_prefix(kByteOrderMark.size());
    if (masked.starts_with(kByteOrderMark)) masked.remove_prefix(kByteOrderMark.size());
  }
  const auto real = lines_of(bytes);
  const auto shown = lines_of(masked);
  if (real.size() != shown.size()) {
    return fail(ErrorCode::failed, "the file's secrets cannot be told apart from its other text",
                "download the file, change it and upload it");
  }
  for (std::size_t i = 0; i < real.size(); ++i) {
    document.append_line(without_ending(shown[i]), without_ending(real[i]));
    if (real[i].ends_with('\n')) document.append_new("\n", real[i].ends_with("\r\n"));
  }
  return document;
}

void Document::append_covered(std::string_view shown, std::string_view real) {
  covers_.push_back({view_.size(), shown.size(), std::string{real}});
  view_.append(shown);
}

// Text between two markers is uncovered only where it can be placed in the real line beyond doubt.
void Document::append_line(std::string_view shown, std::string_view real) {
  const auto first = shown.find(kRedacted);
  if (first == kNowhere && shown == real) return append_new(shown, false);
  const auto head = shown.substr(0, first);
  const auto tail =
      first == kNowhere ? "" : shown.substr(shown.rfind(kRedacted) + kRedacted.size());
  if (first == kNowhere || head.size() + tail.size() > real.size() || !real.starts_with(head) ||
      !real.ends_with(tail)) {
    return append_covered(shown, real);
  }
  view_.append(head);
  shown = shown.substr(head.size(), shown.size() - head.size() - tail.size());
  real = real.substr(head.size(), real.size() - head.size() - tail.size());
  while (shown.size() > kRedacted.size()) {
    const auto next = shown.find(kRedacted, kRedacted.size());
    const auto between = shown.substr(kRedacted.size(), next - kRedacted.size());
    const auto place = real.find(between);
    if (place == kNowhere || place != real.rfind(between)) break;
    append_covered(kRedacted, real.substr(0, place));
    view_.append(between);
    shown.remove_prefix(next);
    real.remove_prefix(place + between.size());
  }
  append_covered(shown, real);
  view_.append(tail);
}

void Document::append_new(std::string_view text, bool crlf) {
  if (!crlf) {
    view_.append(text);
    return;
  }
  for (const auto line : lines_of(text)) {
    view_.append(without_ending(line));
    if (line.ends_with('\n')) append_covered("\n", "\r\n");
  }
}

std::string Document::bytes() const {
  auto bytes = byte_order_mark_;
  std::size_t at = 0;
  for (const auto& cover : covers_) {
    bytes.append(view_, at, cover.offset - at).append(cover.real);
    at = cover.offset + cover.length;
  }
  return bytes.append(view_, at);
}

std::vector<Document::Secret> Document::secrets() const {
  std::vector<Secret> found;
  std::size_t in_view = 0;
  std::size_t in_bytes = byte_order_mark_.size();
  for (const auto& cover : covers_) {
    const auto begin = in_bytes + cover.offset - in_view;
    const auto shown = std::string_view{view_}.substr(cover.offset, cover.length);
    in_view = cover.offset + cover.length;
    in_bytes = begin + cover.real.size();
    if (shown != "\n" && shown != cover.real) found.push_back({begin, in_bytes, shown});
  }
  return found;
}

// By place and not by searching for the text, which would confirm a guess written beside it.
Result<> Document::require_still_hidden(std::string_view masked) const {
  const auto kept = secrets();
  if (kept.empty()) return {};
  const auto real = bytes();
  const auto reread = TRY(from(real, masked));
  const auto hidden = reread.secrets();
  for (const auto& secret : kept) {
    const auto now = std::ranges::lower_bound(hidden, secret.end, {}, &Secret::end);
    // A cover of several markers shows text between them, so it must be just as it was.
    if (now != hidden.end() && now->begin <= secret.begin &&
        (now->shown == kRedacted ||
         (now->shown == secret.shown && now->begin == secret.begin && now->end == secret.end))) {
      continue;
    }
    const auto line = 1 + std::ranges::count(std::string_view{real}.substr(0, secret.begin), '\n');
    return fail(ErrorCode::invalid,
                fmt::format("after this edit the secret on line {} would no longer be redacted, "
                            "so nothing was changed",
                            line),
                "keep the name or the lines that mark it as a secret, or remove it with them");
  }
  return {};
}

const Document::Cover* Document::cover_at(std::size_t offset) const {
  const auto found = std::ranges::partition_point(
      covers_, [offset](const Cover& cover) { return cover.offset + cover.length <= offset; });
  return found != covers_.end() && found->offset <= offset ? &*found : nullptr;
}

bool Document::is_inside_cover(std::size_t offset) const {
  const auto* cover = cover_at(offset);
  return cover != nullptr && cover->offset < offset;
}

// Leaves out what the splice keeps at either end, so that markers there keep their secrets.
Result<> Document::narrow(Splice& splice) const {
  const auto old = std::string_view{view_}.substr(splice.offset, splice.length);
  const std::string_view text = splice.text;
  const auto most = std::min(old.size(), text.size());
  std::size_t head = 0;
  while (head < most && old[head] == text[head]) ++head;
  while (head > 0 && is_inside_cover(splice.offset + head)) --head;
  std::size_t tail = 0;
  while (tail < most - head && old[old.size() - 1 - tail] == text[text.size() - 1 - tail]) ++tail;
  while (tail > 0 && is_inside_cover(splice.offset + old.size() - tail)) --tail;
  splice = {splice.offset + head, old.size() - head - tail,
            std::string{text.substr(head, text.size() - head - tail)}};
  if (is_inside_cover(splice.offset) || is_inside_cover(splice.offset + splice.length)) {
    return fail(ErrorCode::invalid, "the edit would cut into a redacted secret",
                fmt::format("match all of {} or none of it", kRedacted));
  }
  if (count_markers(splice.text) > 0) return new_marker_refused();
  return {};
}

Result<> Document::apply(std::vector<Splice> splices) {
  Document next;
  auto cover = covers_.begin();
  const auto keep = [&](std::size_t from, std::size_t to) {
    for (; cover != covers_.end() && cover->offset < to; ++cover) {
      if (cover->offset < from) continue;
      next.covers_.push_back(
          {next.view_.size() + cover->offset - from, cover->length, cover->real});
    }
    next.view_.append(view_, from, to - from);
  };
  const auto last_ending = view_.rfind('\n');
  auto ending = view_.find('\n');
  std::size_t at = 0;
  for (auto& splice : splices) {
    TRY(narrow(splice));
    if (ending < splice.offset) ending = view_.find('\n', splice.offset);
    keep(at, splice.offset);
    next.append_new(splice.text,
                    last_ending != kNowhere && cover_at(std::min(ending, last_ending)) != nullptr);
    at = splice.offset + splice.length;
  }
  keep(at, view_.size());
  view_ = std::move(next.view_);
  covers_ = std::move(next.covers_);
  return {};
}

}  // namespace sshgate::edit
