#include "vault/format.hpp"

#include <sodium.h>

#include <algorithm>
#include <stdexcept>

#include "base/json.hpp"
#include "base/os/process.hpp"
#include "base/text.hpp"

namespace sshgate::vault {
namespace {

constexpr std::int64_t kFormatVersion = 1;
constexpr std::size_t kNonceBytes = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES;
constexpr std::size_t kTagBytes = crypto_aead_xchacha20poly1305_ietf_ABYTES;
constexpr std::size_t kPaddingBlock = 256;  // Hides the length of a lone password.

// RFC 9106's choice where memory is short. A file may ask for up to 16 times as much.
constexpr std::int64_t kPasses = 3;
constexpr std::int64_t kMemoryBytes = std::int64_t{64} << 20U;
constexpr std::int64_t kMaxCostFactor = 16;

void start_sodium() {
  if (sodium_init() < 0) throw std::runtime_error("libsodium cannot start");
}

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}
unsigned char* room_in(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string to_hex(std::string_view bytes) {
  std::string hex(bytes.size() * 2 + 1, '\0');
  sodium_bin2hex(hex.data(), hex.size(), bytes_of(bytes), bytes.size());
  hex.pop_back();
  return hex;
}

// Empty unless all of it is hex.
std::string from_hex(std::string_view hex) {
  std::string bytes(hex.size() / 2, '\0');
  const int failed = sodium_hex2bin(room_in(bytes), bytes.size(), hex.data(), hex.size(), nullptr,
                                    nullptr, nullptr);
  return failed != 0 ? "" : bytes;
}

json::array encode_labels(const std::vector<Label>& labels) {
  json::array encoded;
  for (const Label& label : labels) {
    encoded.push_back(json::object{
        {"kind", name_of(label.kind)}, {"name", label.name}, {"scope", to_array(label.scope)}});
  }
  return encoded;
}

Failure malformed() { return fail(ErrorCode::invalid, "is damaged", ""); }

Result<json::object> parse_versioned(std::string_view text) {
  auto object = parse_json_object(normalise_text_file(text));
  const auto version = object ? integer_at(*object, "version") : std::nullopt;
  if (version > kFormatVersion) {
    return fail(ErrorCode::invalid, "is in a newer format than this sshgate reads",
                "upgrade sshgate");
  }
  if (version != kFormatVersion) return malformed();
  return object;
}

Result<Seal> decode_seal(const json::object& encoded) {
  Seal seal{.salt = from_hex(text_at(encoded, "salt")),
            .passes = integer_at(encoded, "passes").value_or(0),
            .memory_bytes = integer_at(encoded, "memory_bytes").value_or(0)};
  const auto is_near = [](std::int64_t cost, std::int64_t usual) {
    return cost >= usual && cost <= usual * kMaxCostFactor;
  };
  if (seal.salt.size() != crypto_pwhash_SALTBYTES || !is_near(seal.passes, kPasses) ||
      !is_near(seal.memory_bytes, kMemoryBytes)) {
    return malformed();
  }
  return seal;
}

}  // namespace

Key::~Key() { sodium_memzero(bytes.data(), bytes.size()); }

Key random_key() {
  start_sodium();
  Key key;
  crypto_aead_xchacha20poly1305_ietf_keygen(key.bytes.data());
  return key;
}

Seal random_seal() {
  return {.salt = os::random_bytes(crypto_pwhash_SALTBYTES),
          .passes = kPasses,
          .memory_bytes = kMemoryBytes};
}

Result<Key> derive_key(const Seal& seal, const std::string& passphrase) {
  start_sodium();
  Key key;
  if (crypto_pwhash(key.bytes.data(), key.bytes.size(), passphrase.data(), passphrase.size(),
                    bytes_of(seal.salt), seal.passes, seal.memory_bytes,
                    crypto_pwhash_ALG_ARGON2ID13) != 0) {
    return fail(ErrorCode::failed, "too little memory to make the vault's key", "try again");
  }
  return key;
}

std::string encode_key(const Key& key) {
  const std::string_view bytes{reinterpret_cast<const char*>(key.bytes.data()), key.bytes.size()};
  return to_json(json::object{{"version", kFormatVersion}, {"key", to_hex(bytes)}}) + '\n';
}

Result<Key> decode_key(std::string_view text) {
  const std::string bytes = from_hex(text_at(TRY(parse_versioned(text)), "key"));
  Key key;
  if (bytes.size() != key.bytes.size()) return malformed();
  std::ranges::copy(bytes, key.bytes.begin());
  return key;
}

std::string encode_vault(const std::vector<Secret>& secrets, const Key& key,
                         const std::optional<Seal>& seal) {
  start_sodium();
  std::vector<Label> labels;
  std::string plain;  // A line of hex for each value, which may hold any byte.
  for (const Secret& secret : secrets) {
    labels.push_back(secret.label);
    plain += to_hex(secret.value) + '\n';
  }
  plain.append(kPaddingBlock - plain.size() % kPaddingBlock, ' ');

  json::object file{{"version", kFormatVersion}, {"labels", encode_labels(labels)}};
  const std::string authenticated = to_json(file["labels"]);
  const std::string nonce = os::random_bytes(kNonceBytes);
  std::string box(plain.size() + kTagBytes, '\0');
  crypto_aead_xchacha20poly1305_ietf_encrypt(room_in(box), nullptr, bytes_of(plain), plain.size(),
                                             bytes_of(authenticated), authenticated.size(), nullptr,
                                             bytes_of(nonce), key.bytes.data());
  if (seal) {
    file["argon2id"] = json::object{{"salt", to_hex(seal->salt)},
                                    {"passes", seal->passes},
                                    {"memory_bytes", seal->memory_bytes}};
  }
  file["nonce"] = to_hex(nonce);
  file["box"] = to_hex(box);
  return to_json(file) + '\n';
}

Result<Envelope> decode_envelope(std::string_view text) {
  const auto file = TRY(parse_versioned(text));
  Envelope envelope{.nonce = from_hex(text_at(file, "nonce")),
                    .box = from_hex(text_at(file, "box"))};
  if (envelope.nonce.size() != kNonceBytes || envelope.box.size() < kTagBytes) return malformed();
  if (file.contains("argon2id")) envelope.seal = TRY(decode_seal(object_at(file, "argon2id")));
  for (const json::value& item : array_at(file, "labels")) {
    const json::object* label = item.if_object();
    const auto kind = label != nullptr ? kind_named(text_at(*label, "kind")) : std::nullopt;
    if (!kind || !label->contains("scope")) return malformed();
    envelope.labels.push_back({*kind, text_at(*label, "name"), texts_at(*label, "scope")});
  }
  return envelope;
}

std::optional<std::vector<Secret>> open_envelope(const Envelope& envelope, const Key& key) {
  start_sodium();
  const std::string authenticated = to_json(encode_labels(envelope.labels));
  std::string plain(envelope.box.size() - kTagBytes, '\0');
  if (crypto_aead_xchacha20poly1305_ietf_decrypt(room_in(plain), nullptr, nullptr,
                                                 bytes_of(envelope.box), envelope.box.size(),
                                                 bytes_of(authenticated), authenticated.size(),
                                                 bytes_of(envelope.nonce), key.bytes.data()) != 0) {
    return std::nullopt;
  }
  const auto lines = split(plain, '\n');
  std::vector<Secret> secrets;
  secrets.reserve(envelope.labels.size());
  for (const Label& label : envelope.labels) {
    secrets.push_back({label, from_hex(lines.at(secrets.size()))});
  }
  return secrets;
}

}  // namespace sshgate::vault
