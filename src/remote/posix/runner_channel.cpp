#include "remote/posix/runner_channel.hpp"

#include <utility>

namespace sshgate::remote::posix {

RunnerChannel::RunnerChannel(ssh::StandbyChannel runner, const Command& command,
                             std::string precondition)
    : channel_(std::move(runner.channel)),
      handshake_(runner.token, command, std::move(precondition)) {
  if (needs_watcher(command)) end_marker_.emplace(runner.token);
}

ssh::ChannelState RunnerChannel::advance() {
  std::string out;
  std::string err;
  auto state = receive(out, err);
  kept_out_ = std::move(out);
  kept_err_ = std::move(err);
  return state;
}

ssh::ChannelState RunnerChannel::receive(std::string& out, std::string& err) {
  auto state = channel_->receive(out, err);
  if (end_marker_) {
    end_marker_->feed(out, state.eof || state.closed || state.failure);
    if (const auto code = end_marker_->exit_code()) {
      state.exit_status = code;
      state.exit_signal.clear();
      state.eof = state.eof || end_marker_->output_ended();
    }
  }
  handshake_.feed(Stream::err, err);
  handshake_.feed(Stream::out, out);
  if (!kept_out_.empty()) out.insert(0, std::exchange(kept_out_, {}));
  if (!kept_err_.empty()) err.insert(0, std::exchange(kept_err_, {}));

  // Nothing goes to a runner that is known to be dead, so its command provably never left.
  const bool ended =
      state.closed || state.failure || state.exit_status || !state.exit_signal.empty();
  auto& outbox = handshake_.outbox();
  if (!outbox.empty() && !ended && !handshake_.obstacle()) outbox.erase(0, channel_->send(outbox));
  pass_eof_on();
  state.started = handshake_.started();
  return state;
}

std::size_t RunnerChannel::send(std::string_view bytes) {
  return handshake_.started() ? channel_->send(bytes) : 0;
}

void RunnerChannel::send_eof() {
  if (eof_ == Eof::open) eof_ = Eof::wanted;
  pass_eof_on();
}

void RunnerChannel::pass_eof_on() {
  if (eof_ != Eof::wanted || !handshake_.command_sent()) return;
  eof_ = Eof::sent;
  channel_->send_eof();
}

}  // namespace sshgate::remote::posix
