#include "transfer/local_files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/utf8.hpp"
#include "crypto/sha256.hpp"

namespace sshgate::transfer {

Result<> LocalFiles::read_each(const std::vector<SavedFile>& files, const Visit& visit) {
  for (std::size_t index = 0; index < files.size();) {
    std::vector<std::string> paths;
    while (paths.size() < std::min(kMostAtOnce, files.size() - index)) {
      paths.push_back(files[index + paths.size()].path);
    }
    for (const auto& file : open(paths, Open::read)) TRY(visit(index++, file));
  }
  return {};
}

Result<> read_at(int fd, std::uint64_t offset, std::size_t length, std::string& buffer) {
  buffer.resize(length);
  for (std::size_t filled = 0; filled < length;) {
    const auto got =
        ::pread(fd, &buffer[filled], length - filled, static_cast<off_t>(offset + filled));
    if (got < 0 && errno != EINTR) return os::system_failure("read a local file");
    if (got == 0) buffer.resize(length = filled);
    if (got > 0) filled += static_cast<std::size_t>(got);
  }
  return {};
}

Result<> write_at(int fd, std::uint64_t offset, std::string_view bytes, std::string_view name) {
  for (std::size_t done = 0; done < bytes.size();) {
    const auto put =
        ::pwrite(fd, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (put < 0 && errno != EINTR) return os::system_failure("write " + printable(name));
    if (put > 0) done += static_cast<std::size_t>(put);
  }
  return {};
}

Result<> confirm_written(int fd, std::string_view name) {
  if (::close(::fcntl(fd, F_DUPFD_CLOEXEC, 0)) == 0) return {};
  return os::system_failure("write " + printable(name));
}

Result<std::string> digest_of(int fd, std::uint64_t length) {
  constexpr std::uint64_t kStep = 256 * 1024;
  crypto::Sha256 hash;
  std::string buffer;
  for (std::uint64_t offset = 0; offset < length; offset += kStep) {
    TRY(read_at(fd, offset, std::min(kStep, length - offset), buffer));
    hash.update(buffer);
  }
  return hash.hex();
}

}  // namespace sshgate::transfer
