#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <exception>

#include "front/cli/cli.hpp"

int main(int argc, char** argv) {
  // A closed standard stream's number must not go to the daemon's socket.
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    if (::fcntl(fd, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
  try {
    return sshgate::cli::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "sshgate: %s\n", error.what());
    return 1;
  }
}
