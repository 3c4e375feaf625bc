#include "front/client/exchange.hpp"

#include <sys/socket.h>

#include <array>
#include <thread>

#include "api/plugin_verbs.hpp"
#include "api/registry.hpp"
#include "api/system_gateway.hpp"
#include "base/os/file.hpp"
#include "base/utf8.hpp"
#include "front/client/launcher.hpp"

namespace sshgate::client {
namespace {

api::Answer no_daemon_answer() {
  return {.fields = {{"running", false}}, .text = "the daemon is not running\n"};
}

json::object encode_reply(const Result<ErrandReply>& reply) {
  if (reply) return {{"fields", reply->fields}};
  return {{"code", static_cast<int>(reply.error().code)},
          {"cause", reply.error().cause},
          {"next_step", reply.error().next_step}};
}

}  // namespace

Exchange::Exchange(api::Home home, api::Request request, std::string passphrase_file)
    : home_(std::move(home)),
      request_(api::as_core_request(std::move(request))),
      errands_{.origin = request_.origin, .passphrase_file = std::move(passphrase_file)} {}

api::Answer Exchange::run(const Listener& listener, int input_fd) {
  const auto delivered = deliver(input_fd);
  if (!delivered) return api::answer_from(delivered.error());
  if (!*delivered) return no_daemon_answer();
  sending_ = false;
  send_cancel_if_wanted();
  if (auto answer = receive_answer(listener)) {
    const auto* operation = api::find_operation(request_.operation);
    if (operation != nullptr && operation->ends_daemon && answer->status == api::Status::ok) {
      socket_.reset();
      wait_for_daemon_to_end(home_);
    }
    return *std::move(answer);
  }
  return {.status = api::Status::unknown,
          .reason = "the daemon ended during the call, so the outcome is unknown",
          .next = "check what happened before trying again; `sshgate audit ls` shows what began"};
}

// False if no daemon runs and the operation starts none.
Result<bool> Exchange::deliver(int input_fd) {
  const auto* operation = api::find_operation(request_.operation);
  const bool may_start = operation == nullptr || !operation->starts_no_daemon;
  const bool isolated = api::system_gateway::is_entrance(home_);
  if (operation != nullptr && !operation->needs_no_settings && !isolated &&
      !os::stamp_of(home_.directory).exists) {
    return fail(ErrorCode::invalid, "sshgate is not set up in " + printable(home_.directory),
                "the operator runs `sshgate init`");
  }
  auto encoded = api::encode(request_);
  encoded["protocol"] = api::kProtocolVersion;
  const std::string payload = to_exact_json(encoded);
  // A daemon that is exiting, or making way for a newer one, hangs up without accepting.
  for (Duration pause{1}; pause < std::chrono::seconds{4}; pause *= 2) {
    auto socket = may_start ? connect_or_start_daemon(home_) : connect_to_daemon(home_);
    if (!socket && !may_start && socket.error().code != ErrorCode::denied) return false;
    socket_ = TRY(std::move(socket));
    reader_.emplace(socket_.get());
    if (send(api::FrameType::request, payload, {&input_fd, input_fd < 0 ? 0U : 1U})) {
      if (const auto first = reader_->next()) return true;
    }
    std::this_thread::sleep_for(pause);
  }
  return fail(ErrorCode::failed, "the daemon does not accept the call; nothing ran",
              isolated ? "make fewer calls at once, or have root see `journalctl -u sshgate`"
                       : "see " + printable(home_.path("daemon.log")));
}

std::optional<api::Answer> Exchange::receive_answer(const Listener& listener) {
  using api::FrameType;
  while (const auto frame = reader_->next()) {
    const auto [type, payload] = *frame;
    if (type == FrameType::answer) {
      const auto encoded = parse_exact_json(payload).value_or(json::object{});
      job_needs_front_ = flag_at(encoded, "needs_front");
      return api::decode_answer(encoded);
    }
    if (type == FrameType::question) answer_question(payload, listener);
    if ((type == FrameType::out || type == FrameType::err) && listener.output) {
      listener.output(type == FrameType::out ? Stream::out : Stream::err, payload);
    }
    if (type == FrameType::note && listener.note) listener.note(payload);
    if (type == FrameType::progress && listener.progress) {
      const auto report = parse_exact_json(payload).value_or(json::object{});
      listener.progress(integer_at(report, "done").value_or(0),
                        integer_at(report, "total").value_or(0), text_at(report, "text"));
    }
  }
  return std::nullopt;
}

void Exchange::serve_job() {
  while (receive_answer({})) {
  }
}

void Exchange::answer_question(std::string_view payload, const Listener& listener) {
  const auto asked = parse_exact_json(payload).value_or(json::object{});
  const std::string kind = text_at(asked, "kind");
  const auto& question = object_at(asked, "question");
  auto own_reply = listener.errand ? listener.errand(kind, question) : std::nullopt;
  const auto reply = own_reply ? *std::move(own_reply) : run_errand(kind, errands_, question);
  std::vector<int> descriptors;
  if (reply) {
    for (const auto& descriptor : reply->descriptors) descriptors.push_back(descriptor.get());
  }
  while (sending_.exchange(true)) std::this_thread::yield();
  if (!send(api::FrameType::reply, to_exact_json(encode_reply(reply)), descriptors)) {
    os::hang_up(socket_.get());
  }
  sending_ = false;
  send_cancel_if_wanted();
}

Result<> Exchange::send(api::FrameType type, std::string_view payload,
                        std::span<const int> descriptors) {
  const std::string frame = api::frame_header(type, payload.size()).append(payload);
  for (std::string_view rest = frame;;) {
    const auto sent = TRY(os::send_some(socket_.get(), {rest}, descriptors));
    if (sent > 0) descriptors = {};
    rest.remove_prefix(sent);
    if (rest.empty()) return {};
    os::wait_writable(socket_.get(), kNoDeadline);
  }
}

void Exchange::cancel() {
  cancel_wanted_ = true;
  send_cancel_if_wanted();
}

// Allocates nothing and takes no lock, for a signal handler's sake.
void Exchange::send_cancel_if_wanted() {
  static constexpr std::array<char, api::kFrameHeaderBytes> kCancel = {
      static_cast<char>(api::FrameType::cancel)};
  if (!cancel_wanted_ || sending_.exchange(true)) return;
  cancel_wanted_ = false;
  ::send(socket_.get(), kCancel.data(), kCancel.size(), MSG_NOSIGNAL);
  sending_ = false;
}

}  // namespace sshgate::client
