// One tools/call, from its arguments through the daemon and any approval to its response.
#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "base/stop.hpp"
#include "front/client/exchange.hpp"
#include "front/mcp/peer.hpp"

namespace sshgate::mcp {

// Who calls the daemon, and where it is.
struct Caller {
  api::Home home;
  api::Origin origin;
};

// run() and serve_job() are for the call's own thread, the rest for any.
class RunningCall {
 public:
  RunningCall(ToolCall call, Peer& peer, const Caller& caller)
      : call_(std::move(call)), peer_(peer), caller_(caller) {}

  // The response; nothing if the call was cancelled.
  [[nodiscard]] std::optional<json::object> run();

  // After the response: runs the local errands of a transfer that goes on as a job.
  void serve_job();

  void cancel();

  // Some clients restart their time limit on progress.
  void report_still_running();

 private:
  [[nodiscard]] json::object respond();
  [[nodiscard]] json::object respond_with(const api::Answer& answer) const;
  [[nodiscard]] api::Answer follow_decision(const std::string& request_id,
                                            const json::object& user_reply);
  [[nodiscard]] api::Answer call_daemon(std::string operation, json::object arguments);
  void report_progress(std::string_view text);

  const ToolCall call_;
  Peer& peer_;
  const Caller& caller_;
  const Clock::time_point started_ = Clock::now();
  Stop cancelled_;

  std::mutex mutex_;
  std::unique_ptr<client::Exchange> exchange_;
  bool answered_ = false;
  std::uint64_t progress_count_ = 0;
  Deadline next_progress_;
};

}  // namespace sshgate::mcp
