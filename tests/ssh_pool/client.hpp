// A pool with one route to a test server, and blocking ways to use its channels.
#pragma once

#include <functional>
#include <future>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "base/os/fd.hpp"
#include "base/text.hpp"
#include "ssh/pool.hpp"
#include "support/permit.hpp"
#include "support/results.hpp"
#include "support/sshd.hpp"

namespace sshgate::test {

using namespace std::chrono_literals;

inline Deadline patiently() { return Clock::now() + kPatience; }

struct Transcript {
  std::string out;
  std::string err;
  ssh::ChannelState state;
};

// Sends `input`, then reads until the channel closes or, if given, stdout ends with `until`.
inline Transcript converse(ssh::Channel& channel, std::string_view input = {},
                           std::string_view until = {}) {
  Transcript all;
  std::string out;
  std::string err;
  for (const auto deadline = patiently();;) {
    all.state = channel.receive(out, err);
    all.out += out;
    all.err += err;
    if (all.state.closed || (!until.empty() && all.out.ends_with(until))) return all;
    input.remove_prefix(channel.send(input));
    if (input.empty() && until.empty()) channel.send_eof();
    if (!os::wait_readable({channel.ready_fd()}, deadline)) {
      throw std::runtime_error("the channel fell silent");
    }
  }
}

inline std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != text.npos; at = text.find(part, at + 1)) ++count;
  return count;
}

inline std::size_t logins_at(const Sshd& server) { return occurrences(server.log(), "Accepted "); }

inline void in_parallel(int count, const std::function<void(int)>& work) {
  std::vector<std::future<void>> running;
  running.reserve(static_cast<std::size_t>(count));
  for (int index = 0; index < count; ++index) {
    running.push_back(std::async(std::launch::async, work, index));
  }
  for (auto& one : running) one.get();
}

class Client {
 public:
  explicit Client(const Sshd& server, bool system_client = false, std::uint16_t port = 0)
      : route{.host = "box",
              .hops = {hop_to("box", server, port)},
              .system_client = system_client,
              .ssh_config_file = "/dev/null"} {}

  ssh::Hop hop_to(const std::string& name, const Sshd& server, std::uint16_t port = 0) const {
    files.write(name + ".known", server.known_hosts_line(port));
    return {.name = name,
            .address = "127.0.0.1",
            .port = port != 0 ? port : server.port(),
            .user = Sshd::user(),
            .credentials = {.identity_files = {server.identity_file()}, .identities_only = true},
            .known_hosts_files = {files.path(name + ".known")},
            .connect_timeout = kPatience};
  }

  Result<std::unique_ptr<ssh::Channel>> open(const ssh::ChannelRequest& request,
                                             Deadline deadline = patiently()) {
    return pool.open(permit, route, request, stop, deadline);
  }

  Transcript run(const std::string& command, std::string_view input = {}) {
    return converse(*must(open({.text = command})), input);
  }

  // Has started, and stays until its input ends.
  std::unique_ptr<ssh::Channel> occupy() {
    auto channel = must(open({.text = "echo in; cat"}));
    converse(*channel, {}, "in\n");
    return channel;
  }

  // Runs a line in a standby shell, which notes its token in ~/started and prints it.
  std::string run_in_standby(const std::string& line, std::string* token_used = nullptr) {
    const ssh::Standby standby{
        .kind = "shell",
        .request =
            [](const std::string& token, const std::string& /*banner*/) {
              return ssh::ChannelRequest{.text = "echo " + token + " >> ~/started; echo " + token +
                                                 "; read -r line && eval \"$line\""};
            },
        .spares = 2};
    const auto taken = must(pool.take(permit, route, standby, stop, patiently()));
    converse(*taken.channel, {}, taken.token + '\n');
    if (token_used != nullptr) *token_used = taken.token;
    return converse(*taken.channel, line + '\n').out;
  }

  [[nodiscard]] std::size_t spares() const {
    std::size_t count = 0;
    for (const auto& connection : pool.connections()) count += connection.spares;
    return count;
  }

  Scratch files;
  ssh::Route route;
  Permit permit = PermitForger::for_host("box");
  Stop stop;
  ssh::Pool pool;
};

// The parameter says whether to use the system's ssh.
class EitherTransport : public testing::TestWithParam<bool> {};

inline std::string transport_name(const testing::TestParamInfo<bool>& info) {
  return info.param ? "system" : "native";
}

}  // namespace sshgate::test
