#include "ops/shells/shell.hpp"

#include <array>

#include "base/text.hpp"
#include "output/excerpt.hpp"

namespace sshgate::ops::shells {
namespace {

constexpr std::size_t kMostUnreadOutput = std::size_t{1} << 20U;
constexpr std::size_t kLongestKeptLine = 512;

void keep_last_line(std::string& line, std::string_view more) {
  if (const auto newline = more.rfind('\n'); newline != std::string_view::npos) {
    line.clear();
    more.remove_prefix(newline + 1);
  }
  line += output::last_bytes(more, kLongestKeptLine);
  line.erase(0, line.size() - output::last_bytes(line, kLongestKeptLine).size());
}

}  // namespace

std::string_view name_of(Phase phase) {
  constexpr std::array<std::string_view, 4> kNames = {"ready", "running", "waiting", "closed"};
  return kNames.at(static_cast<std::size_t>(phase));
}

Shell::Shell(Identity identity, std::unique_ptr<ssh::Channel> channel,
             std::unique_ptr<remote::TerminalDialect> dialect, const output::Redaction& redaction,
             std::optional<run::Decoder> decoder)
    : identity_(std::move(identity)),
      channel_(std::move(channel)),
      dialect_(std::move(dialect)),
      redactor_(redaction),
      decoder_(std::move(decoder)) {}

void Shell::pump() {
  if (!channel_ || masked_.size() >= kMostUnreadOutput) return;
  std::string out;
  std::string err;
  channel_state_ = channel_->receive(out, err);
  out += err;
  if (!out.empty()) last_traffic_ = Clock::now();
  auto reading = dialect_->read(out, out.empty() ? quiet_for() : Duration{});
  accept(decoder_ ? decoder_->decode(reading.output) : reading.output);
  if (phase_ == Phase::waiting && !out.empty()) phase_ = Phase::running;
  if (reading.turn) {
    turn_ = *std::move(reading.turn);
    if (!first_prompt_) first_prompt_ = turn_.prompt;
    phase_ = Phase::ready;
    const auto from = masked_.size();
    redactor_.finish(masked_);
    note_masked(from);
  }
  unsent_ += reading.reply;
  if (channel_state_.closed || channel_state_.failure) return hang_up();
  if (!unsent_.empty()) unsent_.erase(0, channel_->send(unsent_));
}

void Shell::accept(std::string_view output) {
  const auto from = masked_.size();
  redactor_.feed(output, masked_);
  note_masked(from);
  keep_last_line(raw_tail_, output);
}

void Shell::note_masked(std::size_t from) {
  keep_last_line(unfinished_line_, std::string_view{masked_}.substr(from));
  masks_owed_ += redactor_.count() - std::exchange(masks_given_, redactor_.count());
}

bool Shell::seems_to_prompt() const {
  const auto line = to_lower(trim(output::tidy(raw_tail_)));
  return !line.empty() && (contains(":?>])$#", line.substr(line.size() - 1)) ||
                           contains(line, "any key") || contains(line, "to continue"));
}

void Shell::begin_input() {
  ++inputs_;
  phase_ = reported_ = Phase::running;
  raw_tail_.clear();
  unfinished_line_.clear();
  last_traffic_ = Clock::now();
}

void Shell::send_line(std::string_view line, const output::Redaction& redaction, bool lasting,
                      bool changes) {
  if (!redactor_.holds_back()) {  // Secrets may have been added since the last line.
    redactor_ = output::Redactor{redaction};
    masks_given_ = 0;
  }
  lasting_ = lasting_ || lasting;
  if (lasting || changes) ++epoch_;
  begin_input();
  last_line_ = line;
  unsent_ += dialect_->encode_line(line);
}

void Shell::send_keys(std::string_view text, std::string_view ending) {
  begin_input();
  dialect_->expect_keys(text);
  unsent_.append(text).append(ending);
}

void Shell::hang_up() {
  channel_.reset();
  phase_ = Phase::closed;
}

std::string Shell::take_output(bool pausing, std::size_t& redactions) {
  const auto from = masked_.size();
  if (pausing) redactor_.release(masked_);
  note_masked(from);
  redactions += std::exchange(masks_owed_, 0);
  return std::exchange(masked_, {});
}

void Shell::mark_reported() {
  reported_ = phase_;
  last_used_ = Clock::now();
}

}  // namespace sshgate::ops::shells
