#include "ssh/login/handshake.hpp"

#include <fcntl.h>
#include <poll.h>

#include <algorithm>

#include <libssh/libssh.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "ssh/keys/key_file.hpp"

namespace sshgate::ssh {
namespace {

struct AlgorithmOffer {
  ssh_options_e option;
  std::string_view usual;  // The quickest first.
  std::string_view legacy;
};

constexpr std::string_view kCiphers =
    "aes128-gcm@openssh.com,aes256-gcm@openssh.com,chacha20-poly1305@openssh.com,aes128-ctr,"
    "aes192-ctr,aes256-ctr";
constexpr std::string_view kLegacyCiphers = ",aes128-cbc,aes192-cbc,aes256-cbc,3des-cbc";
constexpr std::string_view kMacs =
    "hmac-sha2-256-etm@openssh.com,hmac-sha2-512-etm@openssh.com,hmac-sha2-256,hmac-sha2-512";
constexpr std::string_view kLegacyMacs = ",hmac-sha1-etm@openssh.com,hmac-sha1";

constexpr AlgorithmOffer kAlgorithmOffers[] = {
    {SSH_OPTIONS_KEY_EXCHANGE,
     "curve25519-sha256,curve25519-sha256@libssh.org,ecdh-sha2-nistp256,ecdh-sha2-nistp384,"
     "ecdh-sha2-nistp521,diffie-hellman-group14-sha256,diffie-hellman-group16-sha512,"
     "diffie-hellman-group18-sha512,diffie-hellman-group-exchange-sha256",
     ",diffie-hellman-group14-sha1,diffie-hellman-group-exchange-sha1,diffie-hellman-group1-sha1"},
    {SSH_OPTIONS_CIPHERS_C_S, kCiphers, kLegacyCiphers},
    {SSH_OPTIONS_CIPHERS_S_C, kCiphers, kLegacyCiphers},
    {SSH_OPTIONS_HMAC_C_S, kMacs, kLegacyMacs},
    {SSH_OPTIONS_HMAC_S_C, kMacs, kLegacyMacs},
    {SSH_OPTIONS_PUBLICKEY_ACCEPTED_TYPES,
     "ssh-ed25519,ssh-ed25519-cert-v01@openssh.com,ecdsa-sha2-nistp256,ecdsa-sha2-nistp384,"
     "ecdsa-sha2-nistp521,ecdsa-sha2-nistp256-cert-v01@openssh.com,"
     "ecdsa-sha2-nistp384-cert-v01@openssh.com,ecdsa-sha2-nistp521-cert-v01@openssh.com,"
     "sk-ssh-ed25519@openssh.com,sk-ssh-ed25519-cert-v01@openssh.com,"
     "sk-ecdsa-sha2-nistp256@openssh.com,sk-ecdsa-sha2-nistp256-cert-v01@openssh.com,rsa-sha2-512,"
     "rsa-sha2-256,rsa-sha2-512-cert-v01@openssh.com,rsa-sha2-256-cert-v01@openssh.com",
     ",ssh-rsa,ssh-rsa-cert-v01@openssh.com"},
};

std::string host_key_algorithms(const Hop& hop, const std::vector<PublicKey>& expected) {
  std::vector<std::string> names{"ssh-ed25519",         "ecdsa-sha2-nistp256",
                                 "ecdsa-sha2-nistp384", "ecdsa-sha2-nistp521",
                                 "rsa-sha2-512",        "rsa-sha2-256"};
  if (hop.legacy_algorithms) names.insert(names.end(), {"ssh-rsa", "ssh-dss"});
  std::vector<std::string> preferred;
  std::vector<std::string> rest;
  for (const auto& name : names) {
    const std::string type = name.starts_with("rsa-") ? "ssh-rsa" : name;
    const bool recorded = std::ranges::find(expected, type, &PublicKey::type) != expected.end();
    (recorded ? preferred : rest).push_back(name);
  }
  preferred.insert(preferred.end(), rest.begin(), rest.end());
  return join(preferred, ",");
}

bool configure_session(ssh_session session, const Hop& hop,
                       const std::vector<PublicKey>& expected) {
  const bool no = false;
  const auto set = [&](ssh_options_e option, const void* value) {
    return ssh_options_set(session, option, value) == SSH_OK;
  };
  // libssh is kept from the user's files: its readers disagree with OpenSSH.
  bool ok = set(SSH_OPTIONS_PROCESS_CONFIG, &no) && set(SSH_OPTIONS_SSH_DIR, "/dev/null") &&
            set(SSH_OPTIONS_KNOWNHOSTS, "/dev/null") &&
            set(SSH_OPTIONS_GLOBAL_KNOWNHOSTS, "/dev/null") && set(SSH_OPTIONS_HOST, "server") &&
            set(SSH_OPTIONS_USER, hop.user.c_str()) &&
            set(SSH_OPTIONS_HOSTKEYS, host_key_algorithms(hop, expected).c_str());
  for (const auto& [option, usual, legacy] : kAlgorithmOffers) {
    ok = ok && set(option, std::string{usual}.append(hop.legacy_algorithms ? legacy : "").c_str());
  }
  return ok;
}

Failure handshake_failure(const Attempt& attempt, const Session& session) {
  const std::string_view reason = ssh_get_error(session.handle.get());
  if (const auto list = reason.find("server ["); list != std::string_view::npos) {
    const auto offer = split(split(reason.substr(list), '[')[1], ']')[0];
    return attempt.failure(
        "no algorithm in common; the server offers " + printable(offer),
        attempt.hop.legacy_algorithms
            ? "the operator sets `transport: ssh` on the host"
            : "the operator sets `legacy_algorithms: true` on the host to allow SHA-1 and CBC, or "
              "`transport: ssh` for what is newer than libssh",
        reason);
  }
  if (session.link.complaints && ssh_get_serverbanner(session.handle.get()) == nullptr) {
    auto through_proxy = attempt;
    through_proxy.stage = Stage::proxy;
    return through_proxy.failure("the ProxyCommand ended without reaching an SSH server", {},
                                 trim(session.link.complaints()));
  }
  if (auto* dropped = session.link.dropped_unanswered) {
    *dropped = ssh_get_serverbanner(session.handle.get()) == nullptr;
  }
  return attempt.failure("the server closed the connection, or does not speak SSH 2", {}, reason);
}

}  // namespace

void SessionCloser::operator()(ssh_session_struct* session) const { ssh_free(session); }

Result<int> complete_call(const Attempt& attempt, const Session& session, int again,
                          const std::function<int()>& call) {
  auto* handle = session.handle.get();
  for (;;) {
    if (const int answer = call(); answer != again) return answer;
    // After the server's DISCONNECT, libssh goes on answering that it should be asked again.
    if ((ssh_get_status(handle) & SSH_CLOSED_ERROR) != 0) return SSH_ERROR;
    const bool writing = (ssh_get_poll_flags(handle) & SSH_WRITE_PENDING) != 0;
    TRY(attempt.wait(session.link.socket.get(), writing ? POLLIN | POLLOUT : POLLIN));
  }
}

Result<Session> shake_hands(const Attempt& attempt, Link link,
                            const std::vector<PublicKey>& expected) {
  Session session{.link = std::move(link)};
  session.handle.reset(ssh_new());
  auto* handle = session.handle.get();
  if (handle == nullptr || !configure_session(handle, attempt.hop, expected)) {
    return attempt.failure("libssh refused the settings", {},
                           handle == nullptr ? "" : ssh_get_error(handle));
  }
  // libssh closes its descriptor whenever it sees fit, so it gets one of its own.
  const int duplicate = ::fcntl(session.link.socket.get(), F_DUPFD_CLOEXEC, 0);
  if (duplicate < 0) return attempt.failure("too many open files");
  ssh_options_set(handle, SSH_OPTIONS_FD, &duplicate);
  ssh_set_blocking(handle, 0);
  const int answer = TRY(complete_call(attempt, session, SSH_AGAIN, [&] {
    const int step = ssh_connect(handle);
    os::set_nonblocking(session.link.socket.get());  // libssh makes it blocking.
    return step;
  }));
  if (answer != SSH_OK) return handshake_failure(attempt, session);
  session.server_banner = ssh_get_serverbanner(handle);
  return session;
}

PublicKey host_key_of(const Session& session) {
  ssh_key key = nullptr;
  ssh_get_server_publickey(session.handle.get(), &key);
  return public_part(KeyHandle{key});
}

}  // namespace sshgate::ssh
