#include "tunnel/forward.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/utf8.hpp"

namespace sshgate::tunnel {
namespace {

constexpr std::size_t kLongestHostName = 253;

// In its one usual spelling.
std::optional<std::string> numeric_address(const std::string& text) {
  if (text.find('\0') != std::string::npos) return std::nullopt;
  for (const int family : {AF_INET, AF_INET6}) {
    in6_addr address{};
    std::array<char, INET6_ADDRSTRLEN> spelled{};
    if (::inet_pton(family, text.c_str(), &address) == 1) {
      return ::inet_ntop(family, &address, spelled.data(), spelled.size());
    }
  }
  return std::nullopt;
}

bool is_host_name(std::string_view text) {
  return !text.empty() && text.size() <= kLongestHostName && !text.starts_with('-') &&
         std::ranges::all_of(text, [](unsigned char letter) {
           return std::isalnum(letter) != 0 || letter == '.' || letter == '-' || letter == '_';
         });
}

// A bare port has the host `usual_host`. An IPv6 address must be in brackets.
std::optional<Endpoint> split_endpoint(std::string_view text, std::string_view usual_host) {
  const auto colon = text.rfind(':');
  auto host = colon == std::string_view::npos ? usual_host : text.substr(0, colon);
  const auto port = parse_integer(colon == std::string_view::npos ? text : text.substr(colon + 1));
  if (!port || *port < 0 || *port > UINT16_MAX) return std::nullopt;
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  } else if (contains(host, ":")) {
    return std::nullopt;
  }
  return Endpoint{.host = std::string{host}, .port = static_cast<std::uint16_t>(*port)};
}

Result<Endpoint> parse_listen(std::string_view text) {
  auto endpoint = split_endpoint(trim(text), "localhost").value_or(Endpoint{});
  if (to_lower(endpoint.host) == "localhost") endpoint.host = "127.0.0.1";
  if (endpoint.host == "*") endpoint.host = "0.0.0.0";
  if (const auto address = numeric_address(endpoint.host)) return Endpoint{*address, endpoint.port};
  return fail(ErrorCode::invalid, fmt::format("a tunnel cannot listen on {}", quote(text)),
              "give a port up to 65535 (0 picks a free one), after a numeric address if any: "
              "5432, 127.0.0.1:5432 or [::1]:5432");
}

Result<Endpoint> parse_destination(std::string_view text) {
  auto endpoint = split_endpoint(trim(text), "").value_or(Endpoint{});
  if (endpoint.port != 0 && (is_host_name(endpoint.host) || numeric_address(endpoint.host))) {
    return endpoint;
  }
  return fail(ErrorCode::invalid, fmt::format("a tunnel cannot lead to {}", quote(text)),
              "give HOST:PORT, such as localhost:3000, db.internal:5432 or [::1]:80");
}

}  // namespace

std::string Endpoint::text() const {
  return contains(host, ":") ? fmt::format("[{}]:{}", host, port)
                             : fmt::format("{}:{}", host, port);
}

bool Forward::listens_on_loopback() const {
  return listen.host.starts_with("127.") || listen.host == "::1";
}

Result<Forward> parse_forward(std::string_view kind, std::string_view listen, std::string_view to) {
  if (!kind.empty() && kind != "local" && kind != "remote") {
    return fail(ErrorCode::invalid, fmt::format("{} is no kind of tunnel", quote(kind)),
                "use local or remote");
  }
  Forward forward{.remote = kind == "remote"};
  forward.listen = TRY(parse_listen(listen));
  forward.to = TRY(parse_destination(to));
  return forward;
}

}  // namespace sshgate::tunnel
