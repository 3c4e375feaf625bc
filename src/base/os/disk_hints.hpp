// Tells a file system what is coming. These only save time, so they cannot fail.
#pragma once

#include <cstdint>

namespace sshgate::os {

// The range is about to be written. The file's size stays as it is.
void expect_writes(int fd, std::uint64_t offset, std::uint64_t length);

// The range will be synced, so the disk may as well start on it.
void expect_sync(int fd, std::uint64_t offset, std::uint64_t length);

}  // namespace sshgate::os
