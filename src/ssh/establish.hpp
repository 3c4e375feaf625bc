// From an address to a logged-in libssh session. Every function blocks the calling thread, until
// `stop` or the hop's connect timeout; an error names the hop and the stage.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/os/fd.hpp"
#include "base/result.hpp"
#include "base/stop.hpp"
#include "ssh/route.hpp"

struct ssh_session_struct;

namespace sshgate::ssh {

// A byte stream to an SSH server.
struct Link {
  os::Fd socket;
  std::shared_ptr<void> carrier;  // Whatever must live as long as it does: a proxy, a jump channel.
  // Opens another stream to the same server, during log_in and on its thread. A host certificate
  // can be checked only where this is set.
  std::function<Result<Link>()> reopen;
  std::function<std::string()> complaints;  // What a ProxyCommand has written to its stderr.
  // Set to true by log_in if the server hangs up without a banner, as a busy one does.
  bool* dropped_unanswered = nullptr;
};

// Connects directly, through SOCKS5 or through the hop's ProxyCommand.
[[nodiscard]] Result<Link> dial(const Hop& hop, const Stop& stop);

// libssh owns a duplicate of the link's socket. Never call ssh_disconnect, which would leak it.
struct SessionCloser {
  void operator()(ssh_session_struct* session) const;
};

struct Session {
  Link link;                                                  // Outlives the handle.
  std::unique_ptr<ssh_session_struct, SessionCloser> handle;  // Non-blocking, as its socket is.
  std::string server_banner;
  std::string host_key_line;   // "TYPE BASE64".
  std::string login_method;    // "publickey", "password", "publickey,keyboard-interactive".
  bool needed_a_code = false;  // A person took part, so the connection is worth keeping.
};

// Exchanges keys, checks the host key, and only then offers credentials. An `unreachable` error
// came before any credential was sent, so may be retried; no other may.
[[nodiscard]] Result<Session> log_in(const Hop& hop, Link link, const Stop& stop);

// Whether known_hosts, as it is now, still vouches for the key that a pooled session saw.
// Costs a stat for each file unless one has changed.
[[nodiscard]] bool still_trusted(const Hop& hop, const std::string& host_key_line);

// "TYPE BASE64" of the key that the server presents. Checks nothing and sends no credential.
[[nodiscard]] Result<std::string> fetch_host_key(const Hop& hop, Link link, const Stop& stop);

}  // namespace sshgate::ssh
