// The text of a known_hosts file: what it says of a host, and edits to it. No I/O.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ssh/keys/certificate.hpp"
#include "ssh/keys/public_key.hpp"

namespace sshgate::ssh {

struct KnownName {
  std::string host;  // In lower case.
  std::uint16_t port = 22;

  [[nodiscard]] std::string text() const;  // "host" or "[host]:2201".
};

struct KnownKeys {
  std::vector<PublicKey> keys;
  // Listed without the port. As for OpenSSH, they vouch for a host that has no keys of its own,
  // but never contradict it.
  std::vector<PublicKey> portless_keys;
  std::vector<PublicKey> authorities;
  std::vector<PublicKey> revoked;  // For whichever host.

  // Adds what `text` says of `name`. Lines that cannot be read are skipped.
  void collect(std::string_view text, const KnownName& name);
};

struct KeyVerdict {
  enum class Kind { trusted, unknown, changed, revoked, bad_certificate };
  Kind kind = Kind::unknown;
  std::string fault;  // Of a bad certificate: "expired at TIME".
};

// `key` is the one that the server proved it holds; `certificate` is whatever it showed.
[[nodiscard]] KeyVerdict judge_host_key(const KnownKeys& known, const KnownName& name,
                                        const PublicKey& key,
                                        const std::optional<Certificate>& certificate,
                                        std::int64_t unix_ms);

// What to append to `text`. The name is hashed if others in the file are.
[[nodiscard]] std::string known_hosts_addition(std::string_view text, const KnownName& name,
                                               const PublicKey& key);

struct KnownNames {
  std::vector<KnownName> names;  // The first of each line, unless it is a pattern or has a marker.
  std::size_t hashed = 0;        // Lines whose name cannot be told.
};

[[nodiscard]] KnownNames list_known_names(std::string_view text);

struct KnownHostsRemoval {
  std::string text;
  std::vector<PublicKey> removed;
};

// Other names on a shared line stay, as do wildcards and lines with a marker.
[[nodiscard]] KnownHostsRemoval without_host(std::string_view text, const KnownName& name);

}  // namespace sshgate::ssh
