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
  for (auto at = bytes.find(kBeforeEnded); !exit_code_ && at != std::string::npos;
       at = bytes.find(kBeforeEnded, at + 1)) {
    const auto rest = std::string_view{bytes}.substr(at, opening_.size() + kMostCodeDigits + 1);
    if (!opening_.starts_with(rest.substr(0, opening_.size()))) continue;
    const auto end = rest.find_first_not_of("0123456789", opening_.size());
    if (end == std::string_view::npos) {
      if (last || rest.size() > opening_.size() + kMostCodeDigits) continue;
      held_ = rest;
      bytes.erase(at);
    } else if (end > opening_.size() && rest[end] == ':') {
      exit_code_ = parse_integer(rest.substr(opening_.size(), end - opening_.size()));
      bytes.erase(at, end + 1);
    }
  }
}

}  // namespace sshgate::remote::posix
