#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "crypto/sha256.hpp"
#include "edit/operation.hpp"
#include "ops/files/site.hpp"
#include "ops/files/verbs.hpp"
#include "output/excerpt.hpp"
#include "output/redactor.hpp"
#include "transfer/lines.hpp"

namespace sshgate::ops::files {
namespace {

// Read ahead of a tail, so that a secret of many lines is known by its first.
constexpr std::size_t kTailContext = 32 * 1024;
constexpr std::size_t kLongestTail = 16 * 1024 * 1024;

// Takes redacted text, and passes on the lines that were asked for, as far as the limit allows.
class Page {
 public:
  Page(gate::Call& call, edit::LineRange range)
      : call_(call), streams_(call.caller.origin.streams), range_(range) {
    room_ = call.settings->policy.options().max_output_bytes.value_or(room_);
    if (!streams_) room_ = std::min<std::uint64_t>(room_, kLongestAnswerText);
  }

  [[nodiscard]] std::uint64_t room() const { return room_; }
  [[nodiscard]] bool wants_more() const { return !cut_ && line_ <= range_.last.value_or(line_); }

  void take(std::string_view text) {
    std::size_t start = 0;
    std::size_t end = 0;
    while (end < text.size() && wants_more()) {
      const auto line = text.substr(end, std::min(text.find('\n', end), text.size() - 1) + 1 - end);
      if (line_ < range_.first) {
        start = end + line.size();
      } else if (end - start + line.size() > room_) {
        cut_ = true;
        if (last_shown_ > 0) break;
        end += output::first_bytes(line, room_).size();  // A first line that is too long by itself.
        last_shown_ = line_;
        break;
      } else {
        last_shown_ = line_;
      }
      end += line.size();
      if (line.ends_with('\n')) ++line_;
    }
    show(text.substr(start, end - start));
  }

  void note_cut() { cut_ = true; }

  Result<api::Answer> finish(const Place& place, bool has_secrets, bool numbered) {
    if (content_.find('\0') != std::string::npos) {
      return fail(ErrorCode::failed, printable(place.path) + " is not text",
                  "`sshgate download` it");
    }
    const auto redactions = has_secrets ? markers_ : 0;
    call_.job->add_to_record("stdout_sha256", json::value(hash_.hex()));
    api::Answer answer{.fields = {{"path", place.path},
                                  {"size", place.info.size},
                                  {"content", content_},
                                  {"truncated", cut_},
                                  {"redactions", redactions}},
                       .text = content_,
                       .altered = cut_ || redactions > 0};
    if (numbered && last_shown_ > 0) {
      answer.fields["first_line"] = range_.first;
      answer.fields["last_line"] = last_shown_;
    }
    if (cut_) {
      answer.notes.push_back(
          numbered ? fmt::format("there is more: go on with lines {}:", last_shown_ + 1)
                   : "the earlier lines did not fit");
    } else if (last_shown_ == 0 && range_.first > 1) {
      answer.notes.push_back(fmt::format("the file ends before line {}", range_.first));
    }
    return answer;
  }

 private:
  void show(std::string_view text) {
    room_ -= text.size();
    hash_.update(text);
    markers_ += edit::count_markers(text);
    if (streams_) {
      call_.front.write(Stream::out, text, kNoDeadline);
    } else {
      content_.append(text);
    }
  }

  gate::Call& call_;
  bool streams_;
  edit::LineRange range_;
  std::uint64_t room_ = std::numeric_limits<std::uint64_t>::max();
  std::int64_t line_ = 1;
  std::int64_t last_shown_ = 0;
  bool cut_ = false;
  std::string content_;
  std::size_t markers_ = 0;
  crypto::Sha256 hash_;
};

Result<api::Answer> read_from_start(Site& site, const Place& place, Page& page) {
  output::Redactor redactor{site.call().settings->redaction};
  std::string masked;
  const auto& stop = site.call().stop();
  TRY(transfer::stream_from(site.session(), place.path, 0, [&](std::string_view bytes) {
    redactor.feed(bytes, masked);
    page.take(std::exchange(masked, {}));
    return page.wants_more() && !stop.requested();
  }));
  if (stop.requested()) return fail(transfer::cancellation());
  redactor.finish(masked);
  page.take(masked);
  return page.finish(place, redactor.count() > 0, true);
}

Result<api::Answer> read_last_lines(Site& site, const Place& place, Page& page, std::size_t lines) {
  const auto most = std::min<std::uint64_t>(page.room(), kLongestTail);
  const auto tail = TRY(transfer::read_tail(site.session(), place.path, place.info.size, lines,
                                            kTailContext, most + 4 * kTailContext));
  std::size_t secrets = 0;
  const auto masked = site.call().settings->redaction.mask(tail.bytes, &secrets);
  const auto wanted = transfer::start_of_last_lines(masked, lines).value_or(0);
  // The context was itself judged without any, so is never shown.
  const auto unsure =
      tail.whole
          ? 0
          : site.call().settings->redaction.mask(tail.bytes.substr(0, kTailContext / 2)).size();
  auto start =
      std::max<std::size_t>(unsure, masked.size() - std::min<std::size_t>(masked.size(), most));
  if (start > wanted) {
    const auto line_start = masked.find('\n', start - 1) + 1;
    if (line_start > 0 && line_start < masked.size()) start = line_start;
  }
  page.take(std::string_view{masked}.substr(std::min(masked.size(), std::max(start, wanted))));
  if (start > wanted) page.note_cut();
  return page.finish(place, secrets > 0, false);
}

Result<Place> find_readable(Site& site) {
  auto place = TRY(site.find(site.call().args.text("path"), PathUse::read));
  TRY(site.state(place, PathUse::read));
  TRY(require_file(place));
  return place;
}

}  // namespace

Result<api::Answer> read_file(gate::Call& call) {
  const auto tail = call.args.integer("tail");
  if (tail && (*tail < 0 || call.args.has("lines"))) {
    return fail(ErrorCode::invalid, "--tail takes a number of lines, and does not go with --lines",
                "give one of --tail 100 and --lines 1:100");
  }
  const auto range =
      TRY(edit::parse_line_range(call.args.has("lines") ? call.args.text("lines") : ":"));
  Page page{call, range};
  const auto site = TRY(Site::on(call));
  const auto place = find_readable(*site);
  TRY(site->admit(place));
  return tail ? read_last_lines(*site, *place, page, static_cast<std::size_t>(*tail))
              : read_from_start(*site, *place, page);
}

}  // namespace sshgate::ops::files
