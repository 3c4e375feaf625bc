// A server at some distance, with sshgate and OpenSSH both set up to reach it as "web".
#pragma once

#include <optional>

#include "bench/report.hpp"
#include "support/gateway.hpp"
#include "support/relay.hpp"

namespace sshgate::bench {

class Lab {
 public:
  using Words = std::vector<std::string>;

  // With no round trip there is no relay either. `host_keys` are more keys of the inventory entry.
  explicit Lab(Duration round_trip, const std::string& policy = "mode: ask\n",
               const std::string& host_keys = "");

  [[nodiscard]] bool is_near() const { return !relay_; }
  [[nodiscard]] std::string distance() const;  // "loopback" or "40 ms".
  [[nodiscard]] std::uint16_t port() const { return relay_ ? relay_->port() : server.port(); }

  // For ssh -F, scp -F and the like. Every name reaches the server, each with a ControlMaster of
  // its own that starts on first use.
  [[nodiscard]] std::string ssh_config() const { return gateway.workspace().path("ssh_config"); }

  [[nodiscard]] test::Invocation ssh(const Words& words) const;
  [[nodiscard]] test::Invocation sshgate(const Words& words) const;

  [[nodiscard]] double daemon_memory(const std::string& field) const;

  void close_ssh_masters() const;

  test::Sshd server;
  test::Gateway gateway;

 private:
  Duration round_trip_;
  std::optional<test::Relay> relay_;
};

// In MiB. `field` is VmRSS or VmHWM, the peak.
[[nodiscard]] double memory_of(int pid, const std::string& field);

[[nodiscard]] Trial trial_of(test::Invocation invocation);

// The invocation as the first stage of a bash pipeline: "| cat".
[[nodiscard]] test::Invocation piped(test::Invocation invocation, const std::string& rest);

}  // namespace sshgate::bench
