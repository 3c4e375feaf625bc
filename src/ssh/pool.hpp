// Warm connections to hosts, and channels on them.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "base/stop.hpp"
#include "base/time.hpp"
#include "permit/permit.hpp"
#include "ssh/channel.hpp"
#include "ssh/route.hpp"

namespace sshgate::ssh {

enum class Lane {
  commands,  // Shared connections.
  bulk,      // Connections that commands never use, with large windows.
  control,   // For stopping something: never queued behind the channel limit.
  alone,     // A fresh connection that closes with its channel.
};

struct ChannelRequest {
  enum class Kind { exec, subsystem, shell };
  Kind kind = Kind::exec;
  std::string text;  // The command, or the subsystem's name.
  bool pty = false;  // Raw modes and no echo are the remote side's to set.
  Lane lane = Lane::commands;
  unsigned stripe = 0;               // In the bulk lane, each stripe is a connection of its own.
  std::optional<Duration> idle_ttl;  // How long the connection is then kept unused.
};

// A program that does nothing until it is sent something, so may be started ahead of need.
struct Standby {
  std::string kind;  // Spares of one kind are interchangeable.
  // Called for each one started, on any thread and after the call has returned; `token` is random.
  std::function<ChannelRequest(const std::string& token, const std::string& server_banner)> request;
  std::size_t spares = 0;  // How many to keep waiting, as far as the server's limits allow.
};

struct StandbyChannel {
  std::unique_ptr<Channel> channel;
  std::string token;
};

struct ConnectionSummary {
  std::string host;
  std::size_t channels = 0;
  std::size_t spares = 0;
  Duration idle{};
};

// Safe to call from any thread. A call blocks while it connects or queues, until `stop` or the
// deadline; an error from it means that the request provably never left.
class Pool {
 public:
  Pool();
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  // Returns as soon as the request has been sent.
  [[nodiscard]] Result<std::unique_ptr<Channel>> open(const Permit& permit, const Route& route,
                                                      const ChannelRequest& request,
                                                      const Stop& stop, Deadline deadline);

  // The oldest spare of this kind, or a new one; either way more are started behind it.
  [[nodiscard]] Result<StandbyChannel> take(const Permit& permit, const Route& route,
                                            const Standby& standby, const Stop& stop,
                                            Deadline deadline);

  // Replaces the route's spares, after something that may have changed the host.
  void renew_spares(const Route& route);

  // Closes the host's connections as soon as they are unused, and starts nothing new on them.
  void retire(const std::string& host);

  [[nodiscard]] std::vector<ConnectionSummary> connections() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace sshgate::ssh
