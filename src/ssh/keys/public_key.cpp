#include "ssh/keys/public_key.hpp"

#include <sodium.h>

#include <algorithm>

#include "base/text.hpp"
#include "ssh/keys/encoding.hpp"

namespace sshgate::ssh {

std::string_view take_word(std::string_view& text) {
  text = trim(text);
  const auto word = text.substr(0, std::min(text.find_first_of(" \t\r\n"), text.size()));
  text = trim(text.substr(word.size()));
  return word;
}

std::optional<PublicKey> PublicKey::parse(std::string_view line) {
  const auto named_type = take_word(line);
  auto blob = from_base64(take_word(line));
  if (!blob) return std::nullopt;
  PublicKey key{std::move(*blob)};
  if (key.type() != named_type) return std::nullopt;
  return key;
}

std::string_view PublicKey::type() const { return PacketReader{blob}.text(); }

bool PublicKey::is_certificate() const { return type().ends_with(kCertificateSuffix); }

std::string PublicKey::line() const { return std::string{type()} + ' ' + to_base64(blob); }

std::string PublicKey::fingerprint() const {
  std::string digest(crypto_hash_sha256_BYTES, '\0');
  crypto_hash_sha256(reinterpret_cast<unsigned char*>(digest.data()), as_bytes(blob), blob.size());
  const auto text = to_base64(digest);
  return "SHA256:" + text.substr(0, text.find('='));
}

}  // namespace sshgate::ssh
