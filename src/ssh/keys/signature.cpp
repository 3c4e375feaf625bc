#include "ssh/keys/signature.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>

#include "ssh/keys/encoding.hpp"

namespace sshgate::ssh {
namespace {

struct SignatureScheme {
  std::string_view name;
  std::string_view key_type;
  const char* family;
  const char* digest = nullptr;
  const char* curve = nullptr;
};

constexpr std::array<SignatureScheme, 6> kSignatureSchemes{{
    {"ssh-ed25519", "ssh-ed25519", "ED25519"},
    {"rsa-sha2-256", "ssh-rsa", "RSA", "SHA256"},
    {"rsa-sha2-512", "ssh-rsa", "RSA", "SHA512"},
    {"ecdsa-sha2-nistp256", "ecdsa-sha2-nistp256", "EC", "SHA256", "P-256"},
    {"ecdsa-sha2-nistp384", "ecdsa-sha2-nistp384", "EC", "SHA384", "P-384"},
    {"ecdsa-sha2-nistp521", "ecdsa-sha2-nistp521", "EC", "SHA512", "P-521"},
}};

template <class T>
using OpensslPointer = std::unique_ptr<T, void (*)(T*)>;

OpensslPointer<BIGNUM> big_number(std::string_view bytes) {
  return {BN_bin2bn(as_bytes(bytes), static_cast<int>(bytes.size()), nullptr), BN_free};
}

OpensslPointer<EVP_PKEY> openssl_key(const PublicKey& key, const SignatureScheme& scheme) {
  PacketReader reader{key.blob};
  reader.text();
  const auto first = reader.text();
  const auto second = reader.text();
  const auto exponent = big_number(first);
  const auto modulus = big_number(second);

  const OpensslPointer<OSSL_PARAM_BLD> fields{OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free};
  if (scheme.key_type == "ssh-rsa") {
    OSSL_PARAM_BLD_push_BN(fields.get(), OSSL_PKEY_PARAM_RSA_E, exponent.get());
    OSSL_PARAM_BLD_push_BN(fields.get(), OSSL_PKEY_PARAM_RSA_N, modulus.get());
  } else {
    const auto point = scheme.curve == nullptr ? first : second;
    OSSL_PARAM_BLD_push_octet_string(fields.get(), OSSL_PKEY_PARAM_PUB_KEY, point.data(),
                                     point.size());
  }
  if (scheme.curve != nullptr) {
    OSSL_PARAM_BLD_push_utf8_string(fields.get(), OSSL_PKEY_PARAM_GROUP_NAME, scheme.curve, 0);
  }
  const OpensslPointer<OSSL_PARAM> parameters{OSSL_PARAM_BLD_to_param(fields.get()),
                                              OSSL_PARAM_free};
  const OpensslPointer<EVP_PKEY_CTX> context{
      EVP_PKEY_CTX_new_from_name(nullptr, scheme.family, nullptr), EVP_PKEY_CTX_free};
  EVP_PKEY* made = nullptr;
  if (context && EVP_PKEY_fromdata_init(context.get()) == 1) {
    EVP_PKEY_fromdata(context.get(), &made, EVP_PKEY_PUBLIC_KEY, parameters.get());
  }
  return {made, EVP_PKEY_free};
}

std::string ecdsa_as_der(std::string_view signature) {
  PacketReader reader{signature};
  auto r = big_number(reader.text());
  auto s = big_number(reader.text());
  const OpensslPointer<ECDSA_SIG> pair{ECDSA_SIG_new(), ECDSA_SIG_free};
  ECDSA_SIG_set0(pair.get(), r.release(), s.release());
  std::string der(static_cast<std::size_t>(std::max(0, i2d_ECDSA_SIG(pair.get(), nullptr))), '\0');
  auto* out = reinterpret_cast<unsigned char*>(der.data());
  i2d_ECDSA_SIG(pair.get(), &out);
  return der;
}

}  // namespace

bool verify_signature(const PublicKey& key, std::string_view message, std::string_view signature) {
  PacketReader reader{signature};
  const auto* scheme = std::ranges::find(kSignatureSchemes, reader.text(), &SignatureScheme::name);
  std::string value{reader.text()};
  if (!reader.ok() || scheme == kSignatureSchemes.end() || scheme->key_type != key.type()) {
    return false;
  }
  if (scheme->curve != nullptr) value = ecdsa_as_der(value);
  const auto signer = openssl_key(key, *scheme);
  const OpensslPointer<EVP_MD_CTX> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  return signer &&
         EVP_DigestVerifyInit_ex(context.get(), nullptr, scheme->digest, nullptr, nullptr,
                                 signer.get(), nullptr) == 1 &&
         EVP_DigestVerify(context.get(), as_bytes(value), value.size(), as_bytes(message),
                          message.size()) == 1;
}

}  // namespace sshgate::ssh
