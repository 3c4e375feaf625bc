// Unix stream sockets that can carry descriptors.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/fd.hpp"

namespace sshgate::os {

inline constexpr std::size_t kMostDescriptorsPerMessage = 250;

// Replaces whatever is at `path`. Accepting from it never blocks.
[[nodiscard]] Result<Fd> listen_unix(const std::string& path);
[[nodiscard]] Result<Fd> connect_unix(const std::string& path);
[[nodiscard]] Fd accept_connection(int listener);  // None if nobody waits.
[[nodiscard]] Result<unsigned> peer_uid(int socket);

// Sends as much of `pieces` as fits without blocking, and `descriptors` if that is anything.
[[nodiscard]] Result<std::size_t> send_some(int socket,
                                            std::initializer_list<std::string_view> pieces,
                                            std::span<const int> descriptors = {});

// Blocks for the first byte. Zero at the end of the stream.
[[nodiscard]] Result<std::size_t> receive_some(int socket, std::span<char> buffer,
                                               std::vector<Fd>& descriptors);

// False if the deadline passed or `interrupt_fd` became readable first.
bool wait_writable(int socket, Deadline deadline, int interrupt_fd = -1);

// Ends both directions, which wakes every thread that waits on the socket.
void hang_up(int socket);

}  // namespace sshgate::os
