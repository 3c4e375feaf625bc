// SHA-256, as lower-case hex.
#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace sshgate::crypto {

class Sha256 {
 public:
  Sha256();

  void update(std::string_view bytes);

  // The digest of the bytes so far; more may follow.
  [[nodiscard]] std::string hex() const;

 private:
  using Context = std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)>;
  Context context_;
};

[[nodiscard]] std::string sha256_hex(std::string_view bytes);

}  // namespace sshgate::crypto
