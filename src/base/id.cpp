#include "base/id.hpp"

#include "base/os/process.hpp"

namespace sshgate {
namespace {

constexpr std::string_view kIdAlphabet = "0123456789abcdefghjkmnpqrstvwxyz";
constexpr std::size_t kIdLength = 10;

}  // namespace

std::string random_token(std::size_t length) {
  std::string token = os::random_bytes(length);
  for (char& byte : token) {
    byte = kIdAlphabet[static_cast<unsigned char>(byte) % kIdAlphabet.size()];
  }
  return token;
}

std::string new_id(std::string_view prefix) {
  return std::string{prefix} + '_' + random_token(kIdLength);
}

bool is_id(std::string_view text, std::string_view prefix) {
  return text.size() == prefix.size() + 1 + kIdLength && text.starts_with(prefix) &&
         text[prefix.size()] == '_' &&
         text.find_first_not_of(kIdAlphabet, prefix.size() + 1) == std::string_view::npos;
}

}  // namespace sshgate
