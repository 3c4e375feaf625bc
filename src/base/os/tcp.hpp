// Tuning of TCP sockets.
#pragma once

namespace sshgate::os {

// Sends the acknowledgement that the kernel would delay. Does nothing on another kind of socket.
void acknowledge_now(int socket);

}  // namespace sshgate::os
