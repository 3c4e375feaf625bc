#include "remote/posix/handshake.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace sshgate::remote::posix {
namespace {

constexpr std::size_t kNoiseKept = 2048;  // Far longer than any marker.

void keep_tail(std::string& text) {
  if (text.size() > kNoiseKept) text.erase(0, text.size() - kNoiseKept);
}

}  // namespace

Handshake::Handshake(std::string token, Command command, std::string precondition)
    : runner_{.token = std::move(token), .pty = command.pty, .watched = needs_watcher(command)},
      command_(std::move(command)),
      precondition_(std::move(precondition)) {}

void Handshake::feed(Stream stream, std::string& bytes) {
  auto& heard = side(stream);
  if (heard.passing || bytes.empty()) return;
  heard.unread += bytes;
  bytes.clear();
  while (!heard.passing && take_marker(stream)) {
  }
  if (heard.passing) {
    bytes = std::exchange(heard.unread, {});
    return;
  }
  keep_tail(heard.unread);

  // su has no prompt of our choosing. But the command has not been sent, so this is not from it.
  if (stage_ == Stage::elevation && command_.elevation->method == Elevation::Method::su &&
      to_lower(trim(heard.unread)).ends_with("password:")) {
    heard.unread.clear();
    on_password_prompt();
  }
}

bool Handshake::take_marker(Stream stream) {
  auto& unread = side(stream).unread;
  const auto begin = unread.find(runner_.token + ':');
  if (begin == std::string::npos) return false;
  const auto kind_begin = begin + runner_.token.size() + 1;
  const auto kind_end = unread.find(':', kind_begin);
  if (kind_end == std::string::npos) return false;
  const auto detail_end = unread.find(':', kind_end + 1);
  if (detail_end == std::string::npos) return false;

  const auto kind = unread.substr(kind_begin, kind_end - kind_begin);
  const auto detail = unread.substr(kind_end + 1, detail_end - kind_end - 1);
  said_.append(unread, 0, begin);
  keep_tail(said_);
  unread.erase(0, detail_end + 1);
  if (!obstacle_) on_marker(stream, kind, detail);
  return true;
}

// A terminal, or a wrapper on the server, delivers both streams' markers on stdout.
void Handshake::on_marker(Stream stream, std::string_view kind, std::string_view detail) {
  if (stage_ != Stage::command) {
    if (kind == kReady) on_ready(detail);
    if (kind == kGroup) add_group(detail);
    if (kind == kPassword && stage_ == Stage::elevation) on_password_prompt();
  } else if (kind == kStarted) {
    started_ = true;
    if (detail != kForStderr || stream == Stream::err) side(stream).passing = true;
  } else if (kind == kFailed && !started_) {
    obstacle_ = detail == kFailedDirectory     ? Obstacle::directory
                : detail == kFailedEnvironment ? Obstacle::environment
                                               : Obstacle::elevation_refused;
  }
}

void Handshake::add_group(std::string_view number) {
  const auto group = parse_integer(number).value_or(0);
  // To kill, the groups 0 and 1 mean "my own" and "everyone".
  if (group > 1 && std::ranges::find(process_groups_, group) == process_groups_.end()) {
    process_groups_.push_back(group);
  }
}

void Handshake::on_ready(std::string_view detail) {
  if (detail == kForStderr) {
    side(Stream::err).ready = true;
  } else {
    side(Stream::out).ready = true;
    runner_.bash = detail.ends_with('b');
    if (runner_.bash) detail.remove_suffix(1);
    add_group(detail);
  }
  if (!side(Stream::out).ready || !side(Stream::err).ready) return;
  if (stage_ == Stage::elevation && command_.elevation->within_line) {
    obstacle_ = elevation_complaint();
  }
  if (!obstacle_) send_next_line();
}

void Handshake::on_password_prompt() {
  const auto& password = command_.elevation->password;
  if (!password || password_sent_) {
    obstacle_ = password ? Obstacle::wrong_password : Obstacle::no_password;
    return;
  }
  outbox_ += *password + '\n';
  password_sent_ = true;
}

void Handshake::send_next_line() {
  for (auto& each : sides_) each.ready = false;
  said_.clear();
  const auto& elevation = command_.elevation;
  if (stage_ < Stage::elevation && elevation && (!elevation->within_line || elevation->password)) {
    stage_ = Stage::elevation;
    outbox_ += elevate_line(runner_, *elevation);
  } else if (stage_ < Stage::login && command_.login_shell) {
    stage_ = Stage::login;
    outbox_ += login_line(runner_, elevation && !elevation->within_line);
  } else {
    stage_ = Stage::command;
    outbox_ += command_line(runner_, command_, precondition_);
  }
}

std::optional<Obstacle> Handshake::elevation_complaint() const {
  const auto text = to_lower(said());
  if (!runner_.pty && !password_sent_ &&
      (contains(text, "must have a tty") || contains(text, "from a terminal") ||
       contains(text, "must be a tty"))) {
    return Obstacle::needs_terminal;
  }
  if (password_sent_ && (contains(text, "incorrect password") ||
                         contains(text, "authentication fail") || contains(text, "su: sorry"))) {
    return Obstacle::wrong_password;
  }
  if (contains(text, "password is required") || contains(text, "authentication is required")) {
    return Obstacle::no_password;
  }
  return std::nullopt;
}

Obstacle Handshake::obstacle_if_ended() const {
  if (obstacle_) return *obstacle_;
  if (stage_ == Stage::elevation)
    return elevation_complaint().value_or(Obstacle::elevation_refused);
  return stage_ == Stage::login ? Obstacle::login_shell : Obstacle::no_runner;
}

std::string Handshake::said() const {
  return std::string{trim(said_ + sides_.front().unread + sides_.back().unread)};
}

}  // namespace sshgate::remote::posix
