// One stream of a detached job, put together from its collections, redacted and stored.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "crypto/sha256.hpp"
#include "ops/run/charset.hpp"
#include "output/redactor.hpp"
#include "output/store.hpp"

namespace sshgate::ops::jobs {

// One redactor sees all the collections, so a secret is masked wherever a border falls in it.
class Transcript {
 public:
  Transcript(output::Store store, output::OutputKey key, Stream stream,
             const output::Redaction& redaction, std::optional<run::Decoder> decoder);

  // Skips what it has already, and says in the text if something between is missing.
  void take(std::uint64_t offset, std::string_view bytes);
  void pause();  // Gives up an unfinished line, as far as that is safe.
  void finish();

  [[nodiscard]] std::uint64_t next_offset() const { return next_offset_; }
  [[nodiscard]] std::uint64_t gone_bytes() const { return gone_bytes_; }
  [[nodiscard]] std::uint64_t stored_bytes() const { return stored_bytes_; }
  [[nodiscard]] std::size_t redactions() const { return earlier_redactions_ + redactor_.count(); }
  [[nodiscard]] std::string sha256() const { return hash_.hex(); }

 private:
  void cross_gap(std::uint64_t size);
  void store_masked();

  output::Store store_;
  output::OutputKey key_;
  Stream stream_;
  output::Redaction redaction_;
  output::Redactor redactor_;
  std::optional<run::Decoder> decoder_;
  std::unique_ptr<output::Spool> spool_;
  crypto::Sha256 hash_;
  std::string masked_;
  std::uint64_t next_offset_ = 0;
  std::uint64_t gone_bytes_ = 0;
  std::uint64_t stored_bytes_ = 0;
  std::size_t earlier_redactions_ = 0;
  std::size_t cut_line_budget_ = 0;  // How much more may be dropped in search of a line's start.
};

}  // namespace sshgate::ops::jobs
