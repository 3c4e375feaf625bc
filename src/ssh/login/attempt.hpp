// One try at reaching a hop: its time limit, and errors that name the hop and the stage.
#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"
#include "base/stop.hpp"
#include "base/time.hpp"
#include "ssh/route.hpp"

namespace sshgate::ssh {

enum class Stage { name, tcp, proxy, key_exchange, login };

struct Attempt {
  const Hop& hop;
  const Stop& stop;
  Stage stage = Stage::name;
  Deadline deadline = Clock::now() + hop.connect_timeout;

  // After a wait that was a person's, not the server's.
  void restart_clock() { deadline = Clock::now() + hop.connect_timeout; }

  // `unreachable` before the login stage, and login_refused in it. `cause` is shown to agents.
  [[nodiscard]] Failure failure(std::string_view cause, std::string next_step = {},
                                std::string_view detail = {}) const;

  // Each fails at the deadline or the stop. `fd` must be a non-blocking socket.
  [[nodiscard]] Result<> wait(int fd, short events) const;
  [[nodiscard]] Result<> send(int fd, std::string_view bytes) const;
  [[nodiscard]] Result<std::string> receive(int fd, std::size_t size) const;  // Exactly so many.
  [[nodiscard]] Result<std::string> receive_packet(int fd) const;  // After its 32-bit length.
};

}  // namespace sshgate::ssh
