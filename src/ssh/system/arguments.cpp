#include "ssh/system/arguments.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "base/os/file.hpp"
#include "base/text.hpp"

namespace sshgate::ssh {
namespace {

using Words = std::vector<std::string>;

// On the command line they win over ssh_config.
constexpr std::string_view kFixedOptions[] = {
    "BatchMode=yes",
    "ForwardAgent=no",
    "ForwardX11=no",
    "ClearAllForwardings=yes",
    "Tunnel=no",
    "PermitLocalCommand=no",
    "RemoteCommand=none",
    "ForkAfterAuthentication=no",
    "ControlPersist=no",
    "UpdateHostKeys=no",
    "VerifyHostKeyDNS=no",
    "NoHostAuthenticationForLocalhost=no",
    "ServerAliveCountMax=2",
    "CanonicalizeHostname=no",
};

constexpr std::string_view kLegacyOptions[] = {
    "HostKeyAlgorithms=+ssh-rsa",
    "PubkeyAcceptedAlgorithms=+ssh-rsa",
    "KexAlgorithms=+diffie-hellman-group14-sha1,diffie-hellman-group-exchange-sha1",
    "Ciphers=+aes128-cbc,aes256-cbc",
};

Failure unfit_for_ssh(const Hop& hop, std::string_view what) {
  return fail(ErrorCode::invalid,
              fmt::format("the {} of {} cannot be given to the system's ssh", what, hop.name),
              "ask the operator to change it, or to use `transport: native`");
}

// ssh may put these into a `Match exec` or ProxyCommand line.
Result<std::string> plain_word(const Hop& hop, std::string_view what, const std::string& word,
                               std::string_view punctuation = ".-_:@") {
  const bool plain = std::ranges::all_of(word, [&](unsigned char letter) {
    return std::isalnum(letter) != 0 || punctuation.find(static_cast<char>(letter)) != word.npos;
  });
  if (!plain || word.empty() || word.starts_with('-') || word.ends_with('\\')) {
    return unfit_for_ssh(hop, what);
  }
  return word;
}

std::string without_tokens(std::string_view text) {
  std::string escaped;
  for (const char letter : text) escaped.append(letter == '%' ? 2 : 1, letter);
  return escaped;
}

Result<std::string> path_value(const Hop& hop, const std::string& path) {
  const bool special = std::ranges::any_of(path, [](unsigned char letter) {
    return std::iscntrl(letter) != 0 || letter == '"' || letter == '\\';
  });
  if (special || contains(path, "${")) return unfit_for_ssh(hop, "path of a file");
  return '"' + without_tokens(path) + '"';
}

Result<Words> trust_options(const Hop& hop) {
  Words files;
  for (const auto& file : hop.known_hosts_files) files.push_back(TRY(path_value(hop, file)));
  Words options{
      "UserKnownHostsFile=" + (files.empty() ? "/dev/null" : join(files, " ")),
      "GlobalKnownHostsFile=/dev/null",
      fmt::format("StrictHostKeyChecking={}", hop.accept_new_host_key ? "accept-new" : "yes")};
  if (!hop.host_key_alias.empty()) {
    options.push_back("HostKeyAlias=" +
                      TRY(plain_word(hop, "host key alias", hop.host_key_alias, ".-_:@[]")));
  }
  return options;
}

Result<Words> login_options(const Hop& hop) {
  const auto& login = hop.credentials;
  Words options;
  for (const auto* files : {&login.identity_files, &login.default_identity_files}) {
    for (const auto& file : *files) {
      if (files == &login.default_identity_files && !os::stamp_of(file).exists) continue;
      options.push_back("IdentityFile=" + TRY(path_value(hop, file)));
    }
  }
  // Else ssh would try the daemon's own account's keys, which need not be the caller's.
  if (options.empty()) options.emplace_back("IdentityFile=none");
  for (const auto& file : login.certificate_files) {
    options.push_back("CertificateFile=" + TRY(path_value(hop, file)));
  }
  if (login.identities_only) options.emplace_back("IdentitiesOnly=yes");
  const auto agent = TRY(path_value(hop, login.agent_socket));
  options.push_back("IdentityAgent=" + (login.agent_socket.empty() ? "none" : agent));
  return options;
}

long whole_seconds(Duration duration) {
  return static_cast<long>(std::chrono::ceil<std::chrono::seconds>(duration).count());
}

// `role` says what this ssh is for, and `proxy` is the command that reaches the hop, if any.
Result<Words> hop_arguments(const Route& route, const Hop& hop, const std::string& proxy,
                            const Words& role) {
  if (!hop.socks_proxy.empty()) return unfit_for_ssh(hop, "SOCKS proxy");
  const auto address = TRY(plain_word(hop, "address", hop.address, ".-_:%"));
  const auto user = TRY(plain_word(hop, "user", hop.user, ".-_@\\"));
  const bool by_alias = &hop == &route.hops.back() && !route.ssh_config_alias.empty();
  const auto name = by_alias ? TRY(plain_word(hop, "alias", route.ssh_config_alias)) : address;

  Words options{"HostName=" + without_tokens(address),
                "ProxyCommand=" + (proxy.empty() ? "none" : without_tokens(proxy)),
                fmt::format("ConnectTimeout={}", whole_seconds(hop.connect_timeout)),
                fmt::format("ServerAliveInterval={}", whole_seconds(hop.keepalive_interval))};
  options.insert(options.end(), std::begin(kFixedOptions), std::end(kFixedOptions));
  if (hop.legacy_algorithms) {
    options.insert(options.end(), std::begin(kLegacyOptions), std::end(kLegacyOptions));
  }
  for (auto& option : TRY(trust_options(hop))) options.push_back(std::move(option));
  for (auto& option : TRY(login_options(hop))) options.push_back(std::move(option));

  Words words{"ssh", "-l", user, "-p", std::to_string(hop.port)};
  if (!route.ssh_config_file.empty()) words.insert(words.end(), {"-F", route.ssh_config_file});
  words.insert(words.end(), role.begin(), role.end());
  for (auto& option : options) words.push_back("-o" + option);
  words.insert(words.end(), {"--", name});
  return words;
}

}  // namespace

Result<Words> master_arguments(const Route& route, const std::string& control_path) {
  std::string proxy = route.hops.front().proxy_command;
  for (std::size_t index = 0; index + 1 < route.hops.size(); ++index) {
    const Hop& next = route.hops[index + 1];
    const Words role{"-oControlPath=none", "-oLogLevel=ERROR", "-W",
                     fmt::format("[{}]:{}", next.address, next.port)};
    auto words = TRY(hop_arguments(route, route.hops[index], proxy, role));
    for (auto& word : words) word = shell_quote(word);
    proxy = join(words, " ");
  }
  const Hop& host = route.hops.back();
  const auto path = TRY(path_value(host, control_path));
  // Only at this level does ssh say which server answered and how the login went.
  return hop_arguments(route, host, proxy,
                       {"-N", "-oControlMaster=yes", "-oControlPath=" + path, "-oLogLevel=DEBUG1"});
}

}  // namespace sshgate::ssh
