#include "base/os/service.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "base/os/waker.hpp"

namespace sshgate::os {

void prepare_to_serve() {
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  ::prctl(PR_SET_DUMPABLE, 0);
  ::umask(077);
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Streaming frees and allocates buffers of a megabyte or so; mapping each anew costs page faults.
  ::mallopt(M_ARENA_MAX, 2);
  ::mallopt(M_MMAP_THRESHOLD, 4 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 8 << 20);
}

int termination_fd() {
  static const Waker kTerminated;
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) {
    std::signal(number, [](int) { kTerminated.wake(); });
  }
  return kTerminated.fd();
}

void trim_memory() { ::malloc_trim(0); }

Result<Fd> file_in_memory(std::string_view bytes) {
  Fd file{::memfd_create("sshgate", MFD_CLOEXEC)};
  if (!file) return system_failure("hold input in memory");
  TRY(write_all(file.get(), bytes));
  ::lseek(file.get(), 0, SEEK_SET);
  return file;
}

}  // namespace sshgate::os
