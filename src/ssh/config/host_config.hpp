// What ssh_config says of one host, as `ssh -G` would print it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "base/time.hpp"
#include "ssh/config/config_files.hpp"

namespace sshgate::ssh {

struct LocalAccount {
  unsigned uid = 0;
  std::string user;
  std::string home;
  std::string machine;
};

// What would stand on ssh's command line, and so wins. Only `name` is needed.
struct HostQuery {
  std::string name;
  std::string host_name;
  std::string user;
  std::optional<std::uint16_t> port;

  auto operator<=>(const HostQuery&) const = default;
};

// Paths and the ProxyCommand still hold their tokens. Lists are empty where ssh has a default.
struct HostConfig {
  std::string name;
  std::string host_name;
  std::string user;
  std::uint16_t port = 22;
  std::string host_key_alias;
  std::string proxy_jump;  // At most one of these two is set.
  std::string proxy_command;
  std::vector<std::string> identity_files;
  std::vector<std::string> certificate_files;
  bool identities_only = false;
  std::string identity_agent;
  std::vector<std::string> user_known_hosts_files;
  std::vector<std::string> global_known_hosts_files;
  std::optional<Duration> connect_timeout;
  std::optional<Duration> keepalive_interval;

  std::string unsupported;     // A keyword in force that it would be wrong to pass over.
  bool ran_a_command = false;  // By `Match exec`, so asking again may give something else.
};

// Runs a `Match exec` line, and tells whether it succeeded.
using MatchCommand = std::function<Result<bool>(const std::string& line)>;

[[nodiscard]] Result<HostConfig> configure_host(const ConfigFiles& files, const HostQuery& query,
                                                const LocalAccount& local, const MatchCommand& run);

enum class TokenUse {
  path,
  command,  // Fails if a name or user that goes into it is more than a plain word to a shell.
};

// Replaces %h, %p, %r and their kin.
[[nodiscard]] Result<std::string> expand_tokens(std::string_view text, const HostConfig& host,
                                                const LocalAccount& local, TokenUse use);

// Replaces each ${NAME}. Nothing if one has no value.
[[nodiscard]] std::optional<std::string> expand_variables(
    std::string text,
    const std::function<std::optional<std::string>(const std::string&)>& value_of);

}  // namespace sshgate::ssh
