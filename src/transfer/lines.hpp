// Reading some of a file's lines without fetching the rest.
#pragma once

#include <functional>
#include <string>

#include "transfer/session.hpp"

namespace sshgate::transfer {

// Hands the file over in order, in growing pieces, until it ends or `sink` returns false.
[[nodiscard]] Result<> stream_from(Session& session, const std::string& path, std::uint64_t offset,
                                   const std::function<bool(std::string_view)>& sink);

// The end of the file: at least its last `lines` lines and `context` bytes before them, if it has
// so much and that is within `max_bytes`.
struct Tail {
  std::string bytes;
  bool whole = false;  // They start at the start of the file.
};
[[nodiscard]] Result<Tail> read_tail(Session& session, const std::string& path, std::uint64_t size,
                                     std::size_t lines, std::size_t context, std::size_t max_bytes);

// Where the last `lines` lines of `text` start; nothing if it has no more than so many.
[[nodiscard]] std::optional<std::size_t> start_of_last_lines(std::string_view text,
                                                             std::size_t lines);

}  // namespace sshgate::transfer
