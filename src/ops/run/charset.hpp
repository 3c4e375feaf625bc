// Turns a stream in a host's own character set into UTF-8.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace sshgate::ops::run {

// The result does not depend on how the bytes were split. One that is no character becomes U+FFFD.
class Decoder {
 public:
  [[nodiscard]] static Result<Decoder> from(const std::string& charset);

  [[nodiscard]] std::string decode(std::string_view bytes);
  [[nodiscard]] std::string finish() const;  // For a character that was cut short.

 private:
  explicit Decoder(void* converter);

  std::unique_ptr<void, int (*)(void*)> converter_;
  std::string unfinished_;
};

}  // namespace sshgate::ops::run
