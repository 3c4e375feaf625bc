// Puts new files in the place of old ones, and keeps what SFTP cannot see: ACLs and extended
// attributes. It does so through a shell of its own, which it starts when first needed.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "transfer/session.hpp"

namespace sshgate::transfer {

class RemoteFiles;
class ShellClient;

// Safe to call from any thread.
class Replacer {
 public:
  explicit Replacer(const RemoteFiles& files) : files_(files) {}

  // Starts the shell ahead of need, and has it count the file's names. Zero if it cannot.
  [[nodiscard]] std::uint16_t count_links(const std::string& path, std::uint64_t size);

  // Which of the files have nothing to carry over, so that a plain rename will do. That spares the
  // host two processes for each. In doubt, a file is not bare.
  [[nodiscard]] std::vector<bool> find_bare(const std::vector<std::string>& paths);

  // Waits for the shell. What that cannot do is asked of `plain`, which must then be pumped.
  void replace(FileClient& plain, const std::vector<Succession>& due);

  void close();  // Frees the shell's channel.

  // Whether some file was replaced with nothing carried over but its mode and owner.
  [[nodiscard]] bool dropped_attributes() const { return dropped_; }

 private:
  // Returns what `ls -l` says of the path.
  std::string start(const std::string& path);
  [[nodiscard]] ShellClient* able_shell();  // Null if the host has none. Under the lock.
  [[nodiscard]] std::vector<Result<bool>> try_in_shell(const std::vector<Succession>& due);

  const RemoteFiles& files_;
  std::mutex mutex_;
  std::unique_ptr<Session> shell_;
  bool unable_ = false;
  std::atomic<bool> dropped_ = false;
};

}  // namespace sshgate::transfer
