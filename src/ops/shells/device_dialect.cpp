#include "ops/shells/device_dialect.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "output/excerpt.hpp"

namespace sshgate::ops::shells {
namespace {

constexpr Duration kPagerPause{10};
constexpr Duration kPromptPause{100};
constexpr Duration kUnknownPromptPause{300};
constexpr std::size_t kLongestPrompt = 120;
constexpr std::size_t kLongestDeviceLine = std::size_t{64} << 10U;

// "--More--", "---- More ----", "<--- More --->", "---(more 45%)---".
bool is_pager(std::string_view line) {
  const auto lower = to_lower(trim(line));
  const auto word = lower.find_first_not_of("<-( ");
  return lower.size() <= kLongestPrompt && word != std::string::npos &&
         lower.compare(word, 4, "more") == 0 && contains(lower.substr(0, word), "--") &&
         contains(lower.substr(word), "--");
}

// "sw1" of "sw1(config)#", "<sw1>" or "[sw1]".
std::string first_name_in(std::string_view prompt) {
  const auto is_part = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; };
  const auto* begin = std::ranges::find_if(prompt, is_part);
  return {begin, std::find_if_not(begin, prompt.end(), is_part)};
}

}  // namespace

bool DeviceDialect::is_own_prompt(std::string_view line) const {
  line = trim(line);
  if (line.empty() || line.size() > kLongestPrompt) return false;
  const bool bracketed = line.starts_with('[') && line.ends_with(']') && !contains(line, "/");
  if (!bracketed && !contains("#>$%", line.substr(line.size() - 1))) return false;
  return !name_ || first_name_in(line) == *name_;
}

std::string DeviceDialect::take_line() {
  auto line = output::tidy(std::exchange(line_, {}));
  const auto shown = std::exchange(shown_, {});
  if (line.starts_with(shown)) line.erase(0, shown.size());
  const auto echo = std::exchange(echo_, std::nullopt);
  if (echo && trim(line) == trim(*echo)) return shown.empty() ? "" : "\n";
  return line + '\n';
}

DeviceDialect::Reading DeviceDialect::read(std::string_view bytes, Duration quiet) {
  Reading reading;
  for (const char byte : bytes) {
    if (byte != '\n' && byte != '\0') line_ += byte;
    if (byte == '\n' || line_.size() >= kLongestDeviceLine) reading.output += take_line();
  }
  if (line_.empty() || quiet < kPagerPause) return reading;
  const auto line = output::tidy(line_);
  const auto unshown = std::string_view{line}.substr(line.starts_with(shown_) ? shown_.size() : 0);
  if (is_pager(line)) {
    reading.reply = " ";
  } else if (is_own_prompt(line) && quiet >= (name_ ? kPromptPause : kUnknownPromptPause)) {
    if (!name_) name_ = first_name_in(line);
    reading.turn = {.prompt = std::string{trim(line)}};
  } else {
    if (quiet < kUnknownPromptPause || (echo_ && echo_->starts_with(unshown))) return reading;
    reading.output += unshown;
    shown_ = line;
    return reading;
  }
  line_.clear();
  shown_.clear();
  return reading;
}

std::string DeviceDialect::encode_line(std::string_view line) {
  expect_keys(line);
  return std::string{line} + '\r';
}

void DeviceDialect::expect_keys(std::string_view text) { echo_ = text; }

}  // namespace sshgate::ops::shells
