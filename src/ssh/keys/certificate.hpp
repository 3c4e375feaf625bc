// OpenSSH certificates, for hosts and for users (PROTOCOL.certkeys).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ssh/keys/public_key.hpp"

namespace sshgate::ssh {

struct Certificate {
  PublicKey whole;
  PublicKey subject;  // The key that it vouches for.
  PublicKey authority;
  bool for_host = false;
  std::vector<std::string> principals;  // None stands for all.
  std::uint64_t valid_after = 0;        // Unix seconds.
  std::uint64_t valid_before = 0;
  bool has_critical_options = false;
  std::string signature;

  // Checks only the form.
  [[nodiscard]] static std::optional<Certificate> parse(const PublicKey& key);

  // Whether `authority` made the signature. One that uses SHA-1 never counts.
  [[nodiscard]] bool is_signed() const;

  // "expired at TIME" or "is not valid until TIME"; empty while it is valid.
  [[nodiscard]] std::string lapse_at(std::int64_t unix_ms) const;
};

}  // namespace sshgate::ssh
