#include "ops/jobs/transcript.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"

namespace sshgate::ops::jobs {

Transcript::Transcript(output::Store store, output::OutputKey key, Stream stream,
                       const output::Redaction& redaction, std::optional<run::Decoder> decoder)
    : store_(std::move(store)),
      key_(std::move(key)),
      stream_(stream),
      redaction_(redaction),
      redactor_(redaction),
      decoder_(std::move(decoder)) {}

void Transcript::take(std::uint64_t offset, std::string_view bytes) {
  if (offset + bytes.size() <= next_offset_) return;
  if (offset > next_offset_) {
    cross_gap(offset - next_offset_);
  } else {
    bytes.remove_prefix(next_offset_ - offset);
  }
  next_offset_ = std::max(offset, next_offset_) + bytes.size();
  if (cut_line_budget_ > 0) {
    const auto searched = bytes.substr(0, cut_line_budget_);
    const auto newline = searched.find('\n');
    const bool found = newline != std::string_view::npos;
    bytes.remove_prefix(found ? newline + 1 : searched.size());
    cut_line_budget_ = found ? 0 : cut_line_budget_ - searched.size();
  }
  redactor_.feed(decoder_ ? decoder_->decode(bytes) : bytes, masked_);
  store_masked();
}

// Half a secret is not recognised, so the lines that the gap cuts are dropped as far as need be.
void Transcript::cross_gap(std::uint64_t size) {
  redactor_.release(masked_);
  earlier_redactions_ += redactor_.count();
  redactor_ = output::Redactor{redaction_};
  masked_ += fmt::format("\n[{} here was not kept on the host]\n", format_size(size));
  gone_bytes_ += size;
  cut_line_budget_ = output::Redactor::kWindowBytes;
}

void Transcript::pause() {
  redactor_.release(masked_);
  store_masked();
}

void Transcript::finish() {
  if (decoder_) redactor_.feed(decoder_->finish(), masked_);
  redactor_.finish(masked_);
  store_masked();
  spool_.reset();
}

void Transcript::store_masked() {
  if (masked_.empty()) return;
  if (!spool_) spool_ = store_.create(key_, stream_);
  spool_->append(masked_);
  hash_.update(masked_);
  stored_bytes_ += masked_.size();
  masked_ = std::string{};
}

}  // namespace sshgate::ops::jobs
