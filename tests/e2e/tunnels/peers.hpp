// The two ends of a tunnel under test: a service on loopback, and a client of it.
#pragma once

#include <sys/socket.h>

#include <atomic>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "base/os/socket.hpp"
#include "base/stop.hpp"
#include "support/child.hpp"
#include "support/loopback.hpp"

namespace sshgate::test {

// False once the peer has gone.
inline bool send_whole(int socket, std::string_view bytes) {
  return ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL) ==
         static_cast<ssize_t>(bytes.size());
}

// Until the end of the stream, with "<reset>" added if it was cut.
inline std::string read_to_end(int socket) {
  std::string all;
  std::string chunk(65536, '\0');
  while (os::wait_readable({socket}, Clock::now() + kPatience)) {
    const auto size = os::read_some(socket, chunk);
    if (!size) return all + "<reset>";
    if (*size == 0) return all;
    all.append(chunk, 0, *size);
  }
  return all + "<silence>";
}

// Sends a question, half-closes, and reads the answer.
inline std::string ask(std::uint16_t port, std::string_view question) {
  const auto socket = connect_to_loopback(port);
  if (!socket) return "<refused>";
  if (!send_whole(socket.get(), question)) return "<reset>";
  ::shutdown(socket.get(), SHUT_WR);
  return read_to_end(socket.get());
}

inline void repeat_the_question(int socket) { send_whole(socket, "re: " + read_to_end(socket)); }

// Serves each connection on a thread of its own.
class Service {
 public:
  explicit Service(std::function<void(int socket)> serve = repeat_the_question,
                   Listener listener = listen_on_loopback())
      : listener_(std::move(listener)), thread_([this, serve = std::move(serve)] {
          std::vector<os::Fd> sockets;
          std::vector<std::jthread> servers;
          ::listen(listener_.socket.get(), SOMAXCONN);
          while (os::wait_readable({listener_.socket.get(), stop_.fd()}, kNoDeadline) &&
                 !stop_.requested()) {
            ++connections;
            sockets.emplace_back(::accept4(listener_.socket.get(), nullptr, nullptr, SOCK_CLOEXEC));
            servers.emplace_back([&serve, socket = sockets.back().get()] {
              serve(socket);
              os::hang_up(socket);
            });
          }
          for (const auto& socket : sockets) os::hang_up(socket.get());
        }) {}
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service() { stop_.request(); }

  [[nodiscard]] std::uint16_t port() const { return listener_.port; }
  [[nodiscard]] std::string address() const { return "127.0.0.1:" + std::to_string(port()); }

  std::atomic<int> connections = 0;

 private:
  Listener listener_;
  Stop stop_;
  std::jthread thread_;
};

}  // namespace sshgate::test
