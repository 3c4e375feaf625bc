#include "front/mcp/peer.hpp"

#include <algorithm>

#include "base/id.hpp"
#include "base/os/fd.hpp"

namespace sshgate::mcp {
namespace {

constexpr std::size_t kMostOpenQuestions = 128;
constexpr std::size_t kUnguessableLetters = 26;

}  // namespace

void Peer::send(const json::value& message) {
  const auto line = to_json(message) + '\n';
  const std::lock_guard lock{writing_};
  std::ignore = os::write_all(output_fd_, line);  // A client that has gone also closes our input.
}

json::object Peer::ask_for_approval(std::string_view review, const Stop& stop) {
  const json::value id(random_token(kUnguessableLetters));
  std::unique_lock lock{mutex_};
  const auto awaited = awaited_.try_emplace(to_json(id)).first;
  lock.unlock();
  send(approval_request(id, review));
  os::wait_readable({awaited->second.arrived.fd(), stop.fd()}, kNoDeadline);
  if (!awaited->second.arrived.requested()) {
    json::object withdrawal{{"jsonrpc", "2.0"}, {"method", "notifications/cancelled"}};
    withdrawal["params"].emplace_object()["requestId"] = id;
    send(withdrawal);
  }
  lock.lock();
  return std::move(awaited_.extract(awaited).mapped().reply);
}

void Peer::deliver(ClientReply reply) {
  const std::lock_guard lock{mutex_};
  const auto awaited = awaited_.find(to_json(reply.id));
  if (awaited == awaited_.end() || awaited->second.arrived.requested()) return;
  awaited->second.reply = std::move(reply.result);
  awaited->second.arrived.request();
}

std::string Peer::keep_question(const ToolCall& call, const std::string& request_id) {
  auto state = random_token(kUnguessableLetters);
  const std::lock_guard lock{mutex_};
  if (questions_.size() == kMostOpenQuestions) {
    questions_.erase(
        std::ranges::min_element(questions_, {}, [](auto& kept) { return kept.second.asked_ms; }));
  }
  questions_[state] = {call.tool, call.arguments, request_id, unix_time_ms()};
  return state;
}

std::optional<std::string> Peer::take_question(const ToolCall& retry) {
  const std::lock_guard lock{mutex_};
  const auto kept = questions_.find(retry.request_state.value_or(""));
  if (kept == questions_.end() || kept->second.tool != retry.tool ||
      kept->second.arguments != retry.arguments) {
    return std::nullopt;
  }
  return std::move(questions_.extract(kept).mapped().request_id);
}

}  // namespace sshgate::mcp
