#include "base/os/disk_hints.hpp"

#ifdef __linux__
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#endif

namespace sshgate::os {

// ext4 otherwise accounts for each block by itself. Btrfs would stop compressing the file.
void expect_writes([[maybe_unused]] int fd, [[maybe_unused]] std::uint64_t offset,
                   [[maybe_unused]] std::uint64_t length) {
#ifdef __linux__
  struct statfs system{};
  if (::fstatfs(fd, &system) != 0 || system.f_type != EXT4_SUPER_MAGIC) return;
  ::fallocate(fd, FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset), static_cast<off_t>(length));
#endif
}

void expect_sync([[maybe_unused]] int fd, [[maybe_unused]] std::uint64_t offset,
                 [[maybe_unused]] std::uint64_t length) {
#ifdef __linux__
  ::sync_file_range(fd, static_cast<off_t>(offset), static_cast<off_t>(length),
                    SYNC_FILE_RANGE_WRITE);
#endif
}

}  // namespace sshgate::os
