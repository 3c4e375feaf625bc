#include "ssh/keys/certificate.hpp"

#include <algorithm>
#include <array>

#include "base/time.hpp"
#include "ssh/keys/encoding.hpp"
#include "ssh/keys/signature.hpp"

namespace sshgate::ssh {
namespace {

struct CertifiedType {
  std::string_view stem;   // The certificate's type, less its suffix.
  std::string_view plain;  // The type of the key inside.
  int fields;              // How many that key has.
};

constexpr std::array<CertifiedType, 7> kCertifiedTypes{{
    {"ssh-ed25519", "ssh-ed25519", 1},
    {"ssh-rsa", "ssh-rsa", 2},
    {"ecdsa-sha2-nistp256", "ecdsa-sha2-nistp256", 2},
    {"ecdsa-sha2-nistp384", "ecdsa-sha2-nistp384", 2},
    {"ecdsa-sha2-nistp521", "ecdsa-sha2-nistp521", 2},
    {"sk-ssh-ed25519", "sk-ssh-ed25519@openssh.com", 2},
    {"sk-ecdsa-sha2-nistp256", "sk-ecdsa-sha2-nistp256@openssh.com", 3},
}};

std::string format_certificate_time(std::uint64_t seconds) {
  constexpr std::uint64_t kLastSecondOfYear9999 = 253402300799;
  return format_time(static_cast<std::int64_t>(std::min(seconds, kLastSecondOfYear9999)) * 1000);
}

}  // namespace

std::optional<Certificate> Certificate::parse(const PublicKey& key) {
  constexpr std::uint32_t kHostRole = 2;
  if (!key.is_certificate()) return std::nullopt;
  PacketReader reader{key.blob};
  auto stem = reader.text();
  stem.remove_suffix(kCertificateSuffix.size());
  const auto* type = std::ranges::find(kCertifiedTypes, stem, &CertifiedType::stem);
  if (type == kCertifiedTypes.end()) return std::nullopt;

  Certificate certificate{.whole = key, .subject = {string_field(type->plain)}};
  reader.text();  // Nonce.
  for (int i = 0; i < type->fields; ++i) certificate.subject.blob += string_field(reader.text());
  reader.u64();  // Serial number.
  certificate.for_host = reader.u32() == kHostRole;
  reader.text();  // Key id.
  PacketReader principals{reader.text()};
  while (!principals.rest().empty()) certificate.principals.emplace_back(principals.text());
  certificate.valid_after = reader.u64();
  certificate.valid_before = reader.u64();
  certificate.has_critical_options = !reader.text().empty();
  reader.text();  // Extensions.
  reader.text();  // Reserved.
  certificate.authority.blob = reader.text();
  certificate.signature = reader.text();
  if (!reader.ok() || !principals.ok() || !reader.rest().empty()) return std::nullopt;
  return certificate;
}

bool Certificate::is_signed() const {
  const auto signed_size = whole.blob.size() - string_field(signature).size();
  return verify_signature(authority, std::string_view{whole.blob}.substr(0, signed_size),
                          signature);
}

std::string Certificate::lapse_at(std::int64_t unix_ms) const {
  const auto now = static_cast<std::uint64_t>(unix_ms / 1000);
  if (now < valid_after) return "is not valid until " + format_certificate_time(valid_after);
  if (now >= valid_before) return "expired at " + format_certificate_time(valid_before);
  return {};
}

}  // namespace sshgate::ssh
