#include "remote/posix/shell_dialect.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/id.hpp"
#include "base/text.hpp"

namespace sshgate::remote::posix {
namespace {

constexpr std::size_t kTurnKeyLength = 20;
constexpr std::size_t kLongestTurnMarker = std::size_t{64} << 10U;
constexpr char kTurnMarkerStart = '\036';
constexpr int kDeclinedStatus = 999;

// An interrupt makes dash drop what it has read ahead. With every line a multiple of this size,
// which divides that of any buffer, it goes on at the start of one.
constexpr std::size_t kFeedLineSize = 256;

// Until a line is taken the terminal is raw, since a canonical one cuts long lines. The directory
// is kept free of links, so that `cd ..` goes where policy takes it to go.
constexpr std::string_view kTakeTurn =
    "PS1= PS2=; "
    R"("$SSHGATE_STTY" "$SSHGATE_RAW" <&9; )"
    "while :; do "
    R"(eval "$SSHGATE_SETTLE"; )"
    R"(command printf '\036%s:%s:%s:%s' "$SSHGATE_KEY" "$SSHGATE_STATUS" "$PWD" "$SSHGATE_KEY" >&9; )"
    "while IFS=' ' command read -r SSHGATE_GIVEN SSHGATE_NEXT SSHGATE_AT SSHGATE_SIZE SSHGATE_LINE "
    "<&9 || exit; do "
    R"([ "$SSHGATE_GIVEN" = "$SSHGATE_KEY" ] && break; done; )"
    R"(SSHGATE_KEY=$SSHGATE_NEXT; eval "$SSHGATE_SETTLE"; )"
    R"([ "$SSHGATE_SIZE" = "${#SSHGATE_LINE}" ] && )"
    R"sh([ "$(command printf "$SSHGATE_AT.")" = "$PWD." ] && break; )sh"
    "SSHGATE_STATUS=999; done; "
    R"(SSHGATE_LINE=$(command printf "$SSHGATE_LINE."); )"
    R"("$SSHGATE_STTY" "$SSHGATE_COOKED" <&9)";

// The line is evaluated at the top level, as one typed at a prompt is, and sees the last status.
// The blank line sets bash's parser right after an unclosed quote.
constexpr std::string_view kFeed =
    "\n"
    R"({ SSHGATE_STATUS=$? SSHGATE_LINE=; eval "$SSHGATE_TURN"; :; (exit "$SSHGATE_STATUS") && :; })"
    R"( 2>/dev/null; eval "${SSHGATE_LINE%.}" <&9 9<&-; )"
    R"({ SSHGATE_STATUS=$? PS1=; (exit "$SSHGATE_STATUS") && :; } 2>/dev/null)";
static_assert(kFeed.size() < kFeedLineSize);

constexpr std::string_view kSettle =
    "SSHGATE_OLD=${OLDPWD-}; command cd -P . || :; OLDPWD=$SSHGATE_OLD";

// As a format for printf, in one word.
std::string as_printf_word(std::string_view bytes) {
  std::string word;
  for (const char byte : bytes) {
    const bool plain = byte > ' ' && byte <= '~' && byte != '\\' && byte != '%';
    word += plain ? std::string{byte} : fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
  }
  return word;
}

std::string padded_for_feed(std::string line) {
  line.resize((line.size() / kFeedLineSize + 1) * kFeedLineSize - 1, ' ');
  return line;
}

}  // namespace

ShellDialect::ShellDialect() : key_(random_token(kTurnKeyLength)) {}

std::string ShellDialect::script() const {
  const auto first = fmt::format(
      "[ -z \"${{BASH_VERSION-}}\" ] || set +H +o history; unset HISTFILE MAIL MAILPATH TMOUT; "
      "SSHGATE_KEY={}; SSHGATE_STTY=$(command -v stty); SSHGATE_COOKED=$(stty -g <&9); "
      "stty -icanon -isig -iexten min 1 time 0 <&9; SSHGATE_RAW=$(stty -g <&9); "
      "readonly SSHGATE_STTY SSHGATE_COOKED SSHGATE_RAW SSHGATE_SETTLE={} SSHGATE_TURN={}",
      key_, shell_quote(kSettle), shell_quote(kTakeTurn));
  return fmt::format(
      "exec 9<&0; unset ENV PROMPT_COMMAND; set -- /bin/sh -i; "
      "[ -z \"${{BASH_VERSION-}}\" ] || set -- \"$BASH\" --norc --noediting -i; "
      "{{ printf '%s\\n' {}; exec yes {} 2>/dev/null; }} | PS1= PS2= \"$@\"",
      shell_quote(padded_for_feed(first)), shell_quote(padded_for_feed(std::string{kFeed})));
}

ShellDialect::Reading ShellDialect::read(std::string_view bytes, Duration /*quiet*/) {
  Reading reading;
  unread_ += bytes;
  const std::string opening = kTurnMarkerStart + key_ + ':';
  const std::string closing = ':' + key_;
  auto begin = unread_.find(opening);
  if (begin != std::string::npos) {
    const auto body = begin + opening.size();
    if (const auto end = unread_.find(closing, body); end != std::string::npos) {
      const auto colon = std::min(unread_.find(':', body), end);
      const auto status = parse_integer(std::string_view{unread_}.substr(body, colon - body));
      directory_ = unread_.substr(colon + 1, end - std::min(end, colon + 1));
      reading.turn = {.directory = directory_, .declined = status == kDeclinedStatus};
      if (status && !reading.turn->declined) reading.turn->exit_code = static_cast<int>(*status);
      // A program that was left blocked in a read takes this, and may then read no more.
      reading.reply = "\n";
      unread_.erase(begin, end + closing.size() - begin);
      begin = std::string::npos;
    }
  } else {
    begin = unread_.rfind(kTurnMarkerStart);
    if (begin != std::string::npos && !opening.starts_with(unread_.substr(begin))) {
      begin = std::string::npos;
    }
  }
  if (begin == std::string::npos || unread_.size() - begin > kLongestTurnMarker) {
    begin = unread_.size();
  }
  reading.output = unread_.substr(0, begin);
  unread_.erase(0, begin);
  return reading;
}

std::string ShellDialect::encode_line(std::string_view line) {
  const auto given = std::exchange(key_, random_token(kTurnKeyLength));
  const auto word = as_printf_word(' ' + std::string{line});
  return fmt::format("\n{} {} {} {} {}\n", given, key_, as_printf_word(directory_), word.size(),
                     word);
}

}  // namespace sshgate::remote::posix
