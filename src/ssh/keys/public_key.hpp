// A public key or certificate, as bytes and as text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sshgate::ssh {

struct PublicKey {
  std::string blob;  // In SSH's binary encoding.

  // Reads "TYPE BASE64", with or without a comment after it.
  [[nodiscard]] static std::optional<PublicKey> parse(std::string_view line);

  [[nodiscard]] std::string_view type() const;  // "ssh-ed25519".
  [[nodiscard]] bool is_certificate() const;
  [[nodiscard]] std::string line() const;         // "TYPE BASE64".
  [[nodiscard]] std::string fingerprint() const;  // "SHA256:...", as ssh-keygen -l prints it.

  bool operator==(const PublicKey&) const = default;
};

inline constexpr std::string_view kCertificateSuffix = "-cert-v01@openssh.com";

// Removes the first word, and the blanks around it, from `text`.
std::string_view take_word(std::string_view& text);

}  // namespace sshgate::ssh
