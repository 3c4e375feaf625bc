// The user's ssh-agent, for the length of one login.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/os/fd.hpp"
#include "ssh/keys/public_key.hpp"
#include "ssh/login/attempt.hpp"

namespace sshgate::ssh {

// libssh offers every key that an agent has, in the agent's order, and waits for it without
// limit. So it is given a socket to this, which shows it one key at a time and keeps the time.
class Agent {
 public:
  // Has no keys if the hop names no agent, or that one does not answer.
  explicit Agent(const Attempt& attempt);
  Agent(const Agent&) = delete;
  Agent& operator=(const Agent&) = delete;
  ~Agent();

  [[nodiscard]] const std::vector<PublicKey>& keys() const { return keys_; }
  [[nodiscard]] bool reachable() const { return static_cast<bool>(socket_); }

  // Starts serving. Call it once; the socket is for libssh, which must not use it after this ends.
  [[nodiscard]] Result<os::Fd> serve();

  // From now on the only key is `shown`, and `signer` signs for it: they differ for a certificate
  // that the agent does not hold.
  void show_only(const PublicKey& shown, const PublicKey& signer);

  [[nodiscard]] bool declined_to_sign() const { return declined_; }  // Since show_only.

 private:
  [[nodiscard]] Result<std::string> ask(const Attempt& attempt, const std::string& request) const;
  [[nodiscard]] std::string answer(const std::string& request);

  const Hop& hop_;
  const Stop& stop_;
  os::Fd socket_;
  std::vector<PublicKey> keys_;

  std::mutex mutex_;
  PublicKey shown_;
  PublicKey signer_;
  std::atomic<bool> declined_ = false;
  Stop finished_;
  std::thread server_;
};

}  // namespace sshgate::ssh
