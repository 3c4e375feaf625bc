// One stream of an answer of `output`: streamed whole, or collected up to the answer's size.
#pragma once

#include <string>

#include "crypto/sha256.hpp"
#include "gate/call.hpp"
#include "output/query.hpp"

namespace sshgate::ops {

class OutputPage {
 public:
  OutputPage(gate::Call& call, Stream stream);

  // `label` goes before each line. Once the page is full, these add nothing more.
  [[nodiscard]] Result<> add_lines(const output::StoredStream& stored, const output::Query& query,
                                   const std::string& label);
  [[nodiscard]] Result<> add_bytes(const output::StoredStream& stored, std::uint64_t offset);

  // Sets this stream's field and text, and adds to `lines`, `truncated` and the notes. Returns
  // the hash of what the caller gets.
  std::string finish(api::Answer& answer);

 private:
  [[nodiscard]] bool add_line(const output::FoundLine& line, std::string prefix, bool keep_last);
  void append(std::string_view bytes);
  [[nodiscard]] std::uint64_t room() const { return limit_ - size_; }

  gate::Call& call_;
  Stream stream_;
  bool streams_;
  std::uint64_t limit_;
  std::uint64_t size_ = 0;
  std::uint64_t lines_ = 0;
  std::string text_;
  crypto::Sha256 hash_;
  bool full_ = false;
  bool redacted_ = false;
  std::string left_out_;  // How to get what did not fit.
};

}  // namespace sshgate::ops
