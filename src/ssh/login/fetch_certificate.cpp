// The first, unencrypted packets of a key exchange (RFC 4253, RFC 8731).
#include "base/os/process.hpp"
#include "ssh/keys/encoding.hpp"
#include "ssh/login/handshake.hpp"

namespace sshgate::ssh {
namespace {

enum KexMessage : char {
  kex_disconnect = 1,
  kex_init = 20,
  kex_ecdh_init = 30,
  kex_ecdh_reply = 31
};

std::string clear_packet(const std::string& payload) {
  constexpr std::size_t kBlock = 8;
  constexpr std::size_t kHeaderBytes = 5;
  const auto padding = (2 * kBlock) - ((kHeaderBytes + payload.size()) % kBlock);
  return string_field(static_cast<char>(padding) + payload + std::string(padding, '\0'));
}

std::string certificate_request() {
  std::string host_keys;
  for (const std::string stem : {"ssh-ed25519", "ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384",
                                 "ecdsa-sha2-nistp521", "rsa-sha2-512", "rsa-sha2-256"}) {
    host_keys += (host_keys.empty() ? "" : ",") + stem + std::string{kCertificateSuffix};
  }
  const auto ciphers = string_field(
      "aes128-gcm@openssh.com,aes256-gcm@openssh.com,chacha20-poly1305@openssh.com,aes128-ctr,"
      "aes256-ctr");
  const auto macs = string_field(
      "hmac-sha2-256-etm@openssh.com,hmac-sha2-512-etm@openssh.com,hmac-sha2-256,hmac-sha2-512");
  const auto compression = string_field("none");
  const auto languages = string_field("");
  const auto offer = char{kex_init} + os::random_bytes(16) +
                     string_field("curve25519-sha256,curve25519-sha256@libssh.org") +
                     string_field(host_keys) + ciphers + ciphers + macs + macs + compression +
                     compression + languages + languages + '\0' + uint32_field(0);
  // Any 32 bytes are a Curve25519 public key, and the shared secret is never needed.
  return "SSH-2.0-sshgate\r\n" + clear_packet(offer) +
         clear_packet(char{kex_ecdh_init} + string_field(os::random_bytes(32)));
}

Result<> skip_identification(const Attempt& attempt, int fd) {
  constexpr std::size_t kMaxBytes = 64 << 10;
  std::string line;
  for (std::size_t size = 0; size < kMaxBytes; ++size) {
    line += TRY(attempt.receive(fd, 1));
    if (!line.ends_with('\n')) continue;
    if (line.starts_with("SSH-")) return {};
    line.clear();
  }
  return attempt.failure("the server does not speak SSH 2");
}

}  // namespace

Result<std::optional<Certificate>> fetch_certificate(const Attempt& attempt, const Link& link) {
  const int fd = link.socket.get();
  os::set_nonblocking(fd);
  TRY(attempt.send(fd, certificate_request()));
  TRY(skip_identification(attempt, fd));
  // A server with no certificate hangs up.
  while (const auto packet = attempt.receive_packet(fd)) {
    PacketReader reader{*packet};
    reader.byte();  // Length of the padding.
    const auto message = reader.byte();
    if (message == kex_ecdh_reply) return Certificate::parse({std::string{reader.text()}});
    if (message == kex_disconnect) break;
  }
  return std::nullopt;
}

}  // namespace sshgate::ssh
