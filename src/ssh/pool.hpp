// Warm connections to hosts, and channels on them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "base/stop.hpp"
#include "base/time.hpp"
#include "permit/permit.hpp"
#include "ssh/channel.hpp"
#include "ssh/request.hpp"
#include "ssh/route.hpp"

namespace sshgate::ssh {

class Connection;

struct ConnectionSummary {
  std::string host;
  std::size_t channels = 0;
  std::size_t spares = 0;
  Duration idle{};
  bool kept = false;  // Its login needed a person, so it does not expire.
};

struct LoginReport {
  std::string server_banner;
  std::string host_key_line;  // "TYPE BASE64"; empty with the system client.
  std::string login_method;
  Duration took{};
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

  // The oldest spare of this kind, or a new one. More are started behind it, but only once one
  // has been sent something: a host where the program never gets ready runs it only when asked.
  [[nodiscard]] Result<StandbyChannel> take(const Permit& permit, const Route& route,
                                            const Standby& standby, const Stop& stop,
                                            Deadline deadline);

  // Logs in afresh, whatever is pooled, and keeps the connection for
  // commands. Jump hosts' connections are shared as ever.
  [[nodiscard]] Result<LoginReport> test_login(const Permit& permit, const Route& route,
                                               const Stop& stop);

  // "TYPE BASE64" of the key that the route's last hop presents. The hops before it are checked
  // and logged in to as ever; the last is sent no credential.
  [[nodiscard]] Result<std::string> fetch_host_key(const Permit& permit, const Route& route,
                                                   const Stop& stop);

  // A fresh connection that is the caller's alone and never expires, as a tunnel needs. Its
  // death is noticed within a minute, whatever ssh_config says of keepalives.
  [[nodiscard]] Result<std::shared_ptr<Connection>> connect_alone(const Permit& permit,
                                                                  const Route& route,
                                                                  const Stop& stop);

  // Replaces the route's spares, after something that may have changed the host.
  void renew_spares(const Route& route);

  // Closes the host's connections as soon as they are unused, and starts nothing new on them.
  void retire(const std::string& host);

  [[nodiscard]] std::vector<ConnectionSummary> connections() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sshgate::ssh
