// The part of a request's stored output that the caller has not been given yet.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "crypto/sha256.hpp"
#include "gate/call.hpp"
#include "output/query.hpp"

namespace sshgate::ops::requests {

class News {
 public:
  News(gate::Call& call, std::string id, std::optional<output::LineFilter> until);

  // Takes what has been stored since the last look, and passes it to a caller that streams. While
  // the request runs, it stops after the first line that matches.
  [[nodiscard]] Result<> look(const std::string& host, bool ended);

  [[nodiscard]] bool matched() const { return match_.has_value(); }

  // Puts the news in place of the answer's output, and remembers that the caller has it.
  void deliver(api::Answer& answer);

 private:
  struct Side {
    Stream stream = Stream::out;
    std::uint64_t began_at = 0;
    std::uint64_t offset = 0;
    bool stored = false;
    bool lacks_part = false;
    std::uint64_t forwarded = 0;
    std::string line;  // Unfinished, so far.
    output::Ends ends;
    crypto::Sha256 hash;
  };

  [[nodiscard]] Result<> read_on(Side& side, const output::StoredStream& stored, bool ended);
  [[nodiscard]] Result<> recall_line(Side& side, const output::StoredStream& stored) const;
  [[nodiscard]] std::size_t search(Side& side, std::string_view bytes);
  void forward(Side& side, std::string_view bytes);

  gate::Call& call_;
  std::string id_;
  std::optional<output::LineFilter> until_;
  std::optional<std::string> match_;
  std::array<Side, 2> sides_;
};

}  // namespace sshgate::ops::requests
