// An owned file descriptor, and blocking reads and writes on one.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/result.hpp"
#include "base/time.hpp"

struct pollfd;

namespace sshgate::os {

class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(other.release()) {}
  Fd& operator=(Fd&& other) noexcept {
    reset(other.release());
    return *this;
  }
  ~Fd() { reset(); }

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  [[nodiscard]] int release() { return std::exchange(fd_, -1); }
  void reset(int fd = -1);

 private:
  int fd_ = -1;
};

// The failure that errno describes: "cannot open x: Permission denied".
// ENOENT has the code not_found.
[[nodiscard]] Failure system_failure(std::string_view attempt);

[[nodiscard]] Result<> write_all(int fd, std::string_view bytes);

// Zero at the end of the input.
[[nodiscard]] Result<std::size_t> read_some(int fd, std::span<char> buffer);

// Fails with `invalid` past `max_bytes`, and with `cancelled` once `stop_fd` is readable. `name` is
// for messages.
[[nodiscard]] Result<std::string> read_all(int fd, std::size_t max_bytes, std::string_view name,
                                           int stop_fd = -1);

void set_nonblocking(int fd);

// poll() with a deadline, resumed after signals. False when the deadline passed first.
bool wait_for(std::span<pollfd> watched, Deadline deadline);

// Waits until one of `fds` can be read or has hung up. Negative ones are ignored.
bool wait_readable(std::initializer_list<int> fds, Deadline deadline);

struct Pipe {
  Fd read_end;
  Fd write_end;
};
[[nodiscard]] Result<Pipe> make_pipe();

}  // namespace sshgate::os
