#include "crypto/sha256.hpp"

#include <sodium.h>

#include <array>
#include <stdexcept>

#include <openssl/evp.h>

// libcrypto rather than libsodium: it uses the processor's SHA instructions, and every byte of
// output is hashed.

namespace sshgate::crypto {
namespace {

void require_digest(bool worked) {
  if (!worked) throw std::runtime_error("libcrypto cannot compute SHA-256");
}

}  // namespace

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  static const EVP_MD* const kAlgorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  require_digest(context_ && EVP_DigestInit_ex(context_.get(), kAlgorithm, nullptr) == 1);
}

void Sha256::update(std::string_view bytes) {
  require_digest(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1);
}

std::string Sha256::hex() const {
  const Context copy{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  std::array<unsigned char, crypto_hash_sha256_BYTES> digest{};
  require_digest(copy && EVP_MD_CTX_copy_ex(copy.get(), context_.get()) == 1 &&
                 EVP_DigestFinal_ex(copy.get(), digest.data(), nullptr) == 1);
  std::array<char, 2 * crypto_hash_sha256_BYTES + 1> text{};
  return sodium_bin2hex(text.data(), text.size(), digest.data(), digest.size());
}

std::string sha256_hex(std::string_view bytes) {
  Sha256 hash;
  hash.update(bytes);
  return hash.hex();
}

}  // namespace sshgate::crypto
