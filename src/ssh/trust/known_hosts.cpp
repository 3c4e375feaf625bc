#include "ssh/trust/known_hosts.hpp"

#include <algorithm>

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include "base/os/process.hpp"
#include "base/text.hpp"
#include "ssh/config/host_pattern.hpp"
#include "ssh/keys/encoding.hpp"
#include "ssh/login/address.hpp"

namespace sshgate::ssh {
namespace {

constexpr std::string_view kHashedPrefix = "|1|";
constexpr std::size_t kHashedNameBytes = 20;

struct KnownLine {
  std::string marker;
  std::string_view hosts;  // Empty for a comment.
  std::string_view key;
};

KnownLine split_known_line(std::string_view line) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  const auto first = take_word(line);
  if (first.starts_with('#')) return {};
  if (!first.starts_with('@')) return {.hosts = first, .key = line};
  const auto hosts = take_word(line);
  return {.marker = to_lower(first), .hosts = hosts, .key = line};
}

std::string hashed_name(std::string_view salt, std::string_view name) {
  std::string digest(kHashedNameBytes, '\0');
  HMAC(EVP_sha1(), salt.data(), static_cast<int>(salt.size()), as_bytes(name), name.size(),
       reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return std::string{kHashedPrefix} + to_base64(salt) + '|' + to_base64(digest);
}

bool names_host(std::string_view hosts, std::string_view name) {
  if (!hosts.starts_with(kHashedPrefix)) return matches_patterns(split(to_lower(hosts), ','), name);
  const auto salt = from_base64(split(hosts, '|')[2]);
  return salt && hashed_name(*salt, name) == hosts;
}

bool lists_key(const std::vector<PublicKey>& keys, const PublicKey& key) {
  return std::ranges::find(keys, key) != keys.end();
}

std::string certificate_fault(const Certificate& certificate, const KnownName& name,
                              const PublicKey& key, std::int64_t unix_ms) {
  if (!certificate.is_signed()) return "has a signature that is wrong or of an unsupported kind";
  if (certificate.subject != key) return "is for another key";
  if (!certificate.for_host) return "is a user's certificate";
  if (certificate.has_critical_options) return "has critical options";
  const bool named = std::ranges::any_of(certificate.principals, [&](const auto& principal) {
    return matches_wildcard(to_lower(principal), name.host);
  });
  if (!named && !certificate.principals.empty()) return "does not list this host as a principal";
  return certificate.lapse_at(unix_ms);
}

// The names that stay when `name` is taken out; nothing if it is not among them.
std::optional<std::string> other_names(std::string_view hosts, const std::string& name) {
  if (hosts.starts_with(kHashedPrefix)) {
    return names_host(hosts, name) ? std::optional<std::string>{""} : std::nullopt;
  }
  auto names = split_list(hosts);
  if (std::erase_if(names, [&](const auto& each) { return to_lower(each) == name; }) == 0) {
    return std::nullopt;
  }
  // What now comes first must not pass for a marker, a comment or a hash.
  const auto others = join(names, ",");
  const bool misleads =
      others.starts_with(kHashedPrefix) || split_known_line(others).hosts != others;
  return misleads ? ',' + others : others;
}

}  // namespace

std::string KnownName::text() const {
  return port == 22 ? host : '[' + host + "]:" + std::to_string(port);
}

void KnownKeys::collect(std::string_view text, const KnownName& name) {
  const auto full_name = name.text();
  for (const auto each : split(text, '\n')) {
    const auto line = split_known_line(each);
    if (line.hosts.empty()) continue;
    const bool exact = names_host(line.hosts, full_name);
    const bool portless = !exact && name.port != 22 && names_host(line.hosts, name.host);
    if (!exact && !portless && line.marker != "@revoked") continue;
    auto key = PublicKey::parse(line.key);
    if (!key) continue;
    if (line.marker == "@revoked") {
      revoked.push_back(std::move(*key));
    } else if (line.marker == "@cert-authority") {
      authorities.push_back(std::move(*key));
    } else if (line.marker.empty()) {
      (exact ? keys : portless_keys).push_back(std::move(*key));
    }
  }
}

KeyVerdict judge_host_key(const KnownKeys& known, const KnownName& name, const PublicKey& key,
                          const std::optional<Certificate>& certificate, std::int64_t unix_ms) {
  using enum KeyVerdict::Kind;
  if (lists_key(known.revoked, key)) return {revoked};
  std::string fault;
  if (certificate) {
    if (lists_key(known.revoked, certificate->authority) ||
        lists_key(known.revoked, certificate->whole)) {
      return {revoked};
    }
    if (lists_key(known.authorities, certificate->authority)) {
      fault = certificate_fault(*certificate, name, key, unix_ms);
      if (fault.empty()) return {trusted};
    }
  }
  if (lists_key(known.keys.empty() ? known.portless_keys : known.keys, key)) return {trusted};
  if (!fault.empty()) return {bad_certificate, fault};
  return {known.keys.empty() ? unknown : changed};
}

std::string known_hosts_addition(std::string_view text, const KnownName& name,
                                 const PublicKey& key) {
  const bool hashed = std::ranges::any_of(split(text, '\n'), [](auto line) {
    return split_known_line(line).hosts.starts_with(kHashedPrefix);
  });
  const auto hosts =
      hashed ? hashed_name(os::random_bytes(kHashedNameBytes), name.text()) : name.text();
  return (text.empty() || text.ends_with('\n') ? "" : "\n") + hosts + ' ' + key.line() + '\n';
}

KnownNames list_known_names(std::string_view text) {
  KnownNames listed;
  for (const auto each : split(text, '\n')) {
    const auto line = split_known_line(each);
    if (line.hosts.empty() || !line.marker.empty() || !PublicKey::parse(line.key)) continue;
    if (line.hosts.starts_with(kHashedPrefix)) ++listed.hashed;
    const std::string first = to_lower(split(line.hosts, ',').front());
    if (first.find_first_of("|*?!") != std::string::npos) continue;
    const auto address = first.starts_with('[') ? Address::parse(first) : Address{.host = first};
    if (address) listed.names.push_back({address->host, address->port.value_or(22)});
  }
  return listed;
}

KnownHostsRemoval without_host(std::string_view text, const KnownName& name) {
  const auto full_name = name.text();
  KnownHostsRemoval removal;
  while (!text.empty()) {
    const auto whole = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(whole.size());
    const auto line = split_known_line(whole);
    const auto others = line.marker.empty() ? other_names(line.hosts, full_name) : std::nullopt;
    auto key = others ? PublicKey::parse(line.key) : std::nullopt;
    if (!key) {
      removal.text += whole;
      continue;
    }
    removal.removed.push_back(std::move(*key));
    if (others->empty()) continue;
    const auto start = static_cast<std::size_t>(line.hosts.data() - whole.data());
    removal.text += std::string{whole}.replace(start, line.hosts.size(), *others);
  }
  return removal;
}

}  // namespace sshgate::ssh
