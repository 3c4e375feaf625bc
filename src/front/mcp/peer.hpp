// The client, as the threads that carry out its calls see it.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "base/json.hpp"
#include "base/stop.hpp"
#include "front/mcp/protocol.hpp"

namespace sshgate::mcp {

// A question that a stateless client is to answer by repeating its call.
struct OpenQuestion {
  const api::Tool* tool = nullptr;
  json::object arguments;
  std::string request_id;
  std::int64_t asked_ms = 0;
};

// Safe to call from any thread.
class Peer {
 public:
  explicit Peer(int output_fd) : output_fd_(output_fd) {}

  void send(const json::value& message);

  // Blocks until the client gives its user's reply. Empty if it cannot, or `stop` comes first.
  [[nodiscard]] json::object ask_for_approval(std::string_view review, const Stop& stop);
  void deliver(ClientReply reply);

  // Returns the requestState: a random name for what stays here, so it can be neither forged nor
  // altered. It can be taken once, and only by a repetition of the same call.
  [[nodiscard]] std::string keep_question(const ToolCall& call, const std::string& request_id);
  [[nodiscard]] std::optional<std::string> take_question(const ToolCall& retry);

 private:
  struct Awaited {
    Stop arrived;
    json::object reply;
  };

  int output_fd_;
  std::mutex writing_;
  std::mutex mutex_;
  std::map<std::string, Awaited> awaited_;
  std::map<std::string, OpenQuestion> questions_;
};

}  // namespace sshgate::mcp
