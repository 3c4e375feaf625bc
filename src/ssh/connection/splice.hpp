// Carries bytes both ways between a channel and a socket.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/stop.hpp"
#include "ssh/connection/connection.hpp"

namespace sshgate::ssh {

struct Traffic {
  std::atomic<std::uint64_t> sent = 0;  // Into the channel.
  std::atomic<std::uint64_t> received = 0;
};

// Blocks until both directions have ended, one side has gone, or `stop`. An end of input is passed
// on and leaves the other direction open, and a slow reader holds back only its own direction.
// If bytes may have been lost, closing the socket then resets it, so that its peer can tell.
void splice(ConnectionChannel& channel, int socket, const Stop& stop, Traffic& traffic);

}  // namespace sshgate::ssh
