#include "remote/posix/end_marker.hpp"

#include <utility>

#include <fmt/format.h>

#include "base/text.hpp"
#include "remote/posix/script.hpp"

namespace sshgate::remote::posix {
namespace {

constexpr std::size_t kMostCodeDigits = 3;

}  // namespace

EndMarker::EndMarker(std::string_view token)
    : opening_(fmt::format("{}{}:{}:", kBeforeEnded, token, kEnded)) {}

void EndMarker::feed(std::string& bytes, bool last) {
  if (!held_.empty()) bytes.insert(0, std::exchange(held_, {}));
  for (std::size_t at = 0; (at = bytes.find(kBeforeEnded, at)) != std::string::npos;) {
    const auto rest = std::string_view{bytes}.substr(at, opening_.size() + kMostCodeDigits + 1);
    const bool opens = opening_.starts_with(rest.substr(0, opening_.size()));
    const auto end = rest.find_first_not_of("0123456789", opening_.size());
    const bool unfinished = end == std::string_view::npos;
    if (opens && unfinished && !last && rest.size() <= opening_.size() + kMostCodeDigits) {
      held_ = rest;
      bytes.erase(at);
    } else if (opens && !unfinished && rest[end] == ':') {
      const auto code = parse_integer(rest.substr(opening_.size(), end - opening_.size()));
      if (code) exit_code_ = code;
      output_ended_ = output_ended_ || !code;
      bytes.erase(at, end + 1);
    } else {
      ++at;
    }
  }
}

}  // namespace sshgate::remote::posix
