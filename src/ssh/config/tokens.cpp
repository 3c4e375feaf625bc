// The % tokens and ${VARIABLES} of ssh_config.
#include <array>

#include <fmt/format.h>
#include <openssl/evp.h>

#include "base/utf8.hpp"
#include "ssh/config/host_config.hpp"
#include "ssh/login/address.hpp"

namespace sshgate::ssh {
namespace {

std::string connection_hash(const HostConfig& host, const LocalAccount& local) {
  const auto text = fmt::format("{}{}{}{}", local.machine, host.host_name, host.port, host.user);
  std::array<unsigned char, 20> digest{};
  EVP_Digest(text.data(), text.size(), digest.data(), nullptr, EVP_sha1(), nullptr);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::optional<std::string> token_value(char letter, const HostConfig& host,
                                       const LocalAccount& local) {
  switch (letter) {
    case '%':
      return "%";
    case 'C':
      return connection_hash(host, local);
    case 'd':
      return local.home;
    case 'h':
      return host.host_name;
    case 'i':
      return std::to_string(local.uid);
    case 'j':
      return host.proxy_jump;
    case 'k':
      return host.host_key_alias.empty() ? host.name : host.host_key_alias;
    case 'L':
      return local.machine.substr(0, local.machine.find('.'));
    case 'l':
      return local.machine;
    case 'n':
      return host.name;
    case 'p':
      return std::to_string(host.port);
    case 'r':
      return host.user;
    case 'u':
      return local.user;
    default:
      return std::nullopt;
  }
}

}  // namespace

Result<std::string> expand_tokens(std::string_view text, const HostConfig& host,
                                  const LocalAccount& local, TokenUse use) {
  std::string expanded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      expanded += text[at];
      continue;
    }
    const auto token = text.substr(at++, 2);
    const auto value = token.size() == 2 ? token_value(token[1], host, local) : std::nullopt;
    if (!value) {
      return fail(ErrorCode::invalid, "ssh_config uses the unknown token " + quote(token),
                  "the operator mends it; a percent sign is written %%");
    }
    const bool from_inventory = token.find_first_of("hknr") != std::string_view::npos;
    if (use == TokenUse::command && from_inventory && !is_plain_name(*value)) {
      return fail(
          {.code = ErrorCode::invalid,
           .cause = fmt::format("what {} stands for is not safe to put in a command", token),
           .next_step = "the operator gives the host a plain name and user",
           .detail = quote(*value)});
    }
    expanded += *value;
  }
  return expanded;
}

std::optional<std::string> expand_variables(
    std::string text,
    const std::function<std::optional<std::string>(const std::string&)>& value_of) {
  for (auto start = text.find("${"); start != std::string::npos; start = text.find("${", start)) {
    const auto end = text.find('}', start);
    if (end == std::string::npos) break;
    const auto value = value_of(text.substr(start + 2, end - start - 2));
    if (!value) return std::nullopt;
    text.replace(start, end + 1 - start, *value);
    start += value->size();
  }
  return text;
}

}  // namespace sshgate::ssh
