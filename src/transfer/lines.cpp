#include "transfer/lines.hpp"

#include <algorithm>

#include "transfer/whole_file.hpp"

namespace sshgate::transfer {
namespace {

constexpr std::uint64_t kFirstFetch = 128 * 1024;
constexpr std::uint64_t kLargestFetch = 4 * 1024 * 1024;

Result<Loaded> fetch_range(Session& session, const std::string& path, std::uint64_t offset,
                           std::uint64_t length) {
  return session
      .wait<Loaded>([&](auto done) { load_range(session.client(), path, offset, length, done); })
      .map_error(nothing_changed);
}

}  // namespace

Result<> stream_from(Session& session, const std::string& path, std::uint64_t offset,
                     const std::function<bool(std::string_view)>& sink) {
  for (auto length = kFirstFetch;; length = std::min(4 * length, kLargestFetch)) {
    const auto piece = TRY(fetch_range(session, path, offset, length));
    if (!sink(piece.bytes) || piece.bytes.size() < length) return {};
    offset += length;
  }
}

Result<Tail> read_tail(Session& session, const std::string& path, std::uint64_t size,
                       std::size_t lines, std::size_t context, std::size_t max_bytes) {
  Tail tail;
  auto start = size - std::min(size, kFirstFetch);
  // A file may hold more than its size says, or have grown since.
  TRY(stream_from(session, path, start, [&](std::string_view piece) {
    return tail.bytes.append(piece).size() < max_bytes;
  }));
  while (start > 0 && tail.bytes.size() < max_bytes &&
         start_of_last_lines(tail.bytes, lines).value_or(0) < context) {
    const auto length = std::min<std::uint64_t>(
        {start, std::max(3 * tail.bytes.size(), kFirstFetch), max_bytes - tail.bytes.size()});
    start -= length;
    tail.bytes.insert(0, TRY(fetch_range(session, path, start, length)).bytes);
  }
  tail.whole = start == 0;
  return tail;
}

std::optional<std::size_t> start_of_last_lines(std::string_view text, std::size_t lines) {
  if (lines == 0) return text.size();
  if (text.ends_with('\n')) text.remove_suffix(1);
  for (; lines > 0; --lines) {
    const auto line_feed = text.rfind('\n');
    if (line_feed == std::string_view::npos) return std::nullopt;
    text = text.substr(0, line_feed);
  }
  return text.size() + 1;
}

}  // namespace sshgate::transfer
