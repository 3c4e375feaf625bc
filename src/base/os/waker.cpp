#include "base/os/waker.hpp"

#include <sys/eventfd.h>

#include <cerrno>
#include <system_error>

namespace sshgate::os {

Waker::Waker() : event_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!event_) throw std::system_error(errno, std::generic_category(), "eventfd");
}

void Waker::wake() const { ::eventfd_write(event_.get(), 1); }

void Waker::clear() const {
  eventfd_t count = 0;
  ::eventfd_read(event_.get(), &count);
}

}  // namespace sshgate::os
