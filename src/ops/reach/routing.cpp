#include "ops/reach/routing.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "crypto/sha256.hpp"
#include "gate/callers.hpp"
#include "ops/reach/surroundings.hpp"
#include "ops/reach/target.hpp"
#include "ops/secrets/host_secrets.hpp"
#include "ssh/local/local_channel.hpp"
#include "ssh/login/address.hpp"

namespace sshgate::ops::reach {
namespace {

constexpr int kMaxJumpDepth = 16;

std::string inventory_path(gate::Call& call, const std::string& written) {
  return os::absolute_path(written, call.services.home.directory,
                           Surroundings::of(call)->account().home);
}

class Router {
 public:
  Router(gate::Call& call, const inventory::Host& destination)
      : call_(call),
        destination_(destination),
        surroundings_(Surroundings::of(call)),
        local_(surroundings_->account()) {}

  Result<std::vector<ssh::Hop>> hops(Secrets secrets) {
    TRY(add_host(destination_, secrets));
    for (auto& hop : hops_) {
      const auto pinned = surroundings_->pinned_agent(hop);
      if (pinned && has_kept_connection(call_, hop.name)) hop.credentials.agent_socket = *pinned;
    }
    return std::move(hops_);
  }

 private:
  using Paths = std::vector<std::string>;

  // The inventory has refused cycles of `jump` already.
  Result<> add_host(const inventory::Host& host, Secrets secrets) {
    const bool by_alias = !host.ssh_config_alias.empty();
    const ssh::HostQuery query{.name = by_alias ? host.ssh_config_alias : host.addr,
                               .host_name = by_alias ? host.addr : "",
                               .user = host.user,
                               .port = host.port};
    const auto config = TRY(surroundings_->configure(query));
    auto hop = TRY(make_hop(host, *config));
    hop.name = host.name;
    hop.legacy_algorithms = host.legacy_algorithms;
    if (!host.identity_file.empty()) {
      auto& files = hop.credentials.identity_files;
      files.insert(files.begin(), identity_path(call_, host));
      hop.credentials.default_identity_files.clear();
    }
    if (secrets == Secrets::with) TRY(add_secrets(host, hop));

    if (!host.jump.empty()) {
      TRY(add_jump_host(*TRY(call_.settings->inventory.whole().host(host.jump))));
    } else if (host.socks.empty()) {
      TRY(add_way_to(host, *config, hop, 0));
    }
    hops_.push_back(std::move(hop));
    if (auto& first = hops_.front(); !host.socks.empty() && first.socks_proxy.empty()) {
      first.socks_proxy = host.socks.substr(host.socks.rfind('/') + 1);
      first.proxy_command.clear();
    }
    return {};
  }

  // Where `access` may hide it, it is nameless for everybody, since connections are shared.
  Result<> add_jump_host(const inventory::Host& jump) {
    auto added = add_host(jump, Secrets::with);
    if (!gate::hides_hosts(call_)) return added;
    if (!added) {
      return fail({.code = added.error().code,
                   .cause = "a jump host of " + destination_.name + " cannot be used",
                   .next_step = "ask the operator to run `sshgate doctor`",
                   .detail = call_.caller.may_operate ? added.error().cause : ""});
    }
    auto& hop = hops_.back();
    hop.entry = destination_.name;
    number_jump(hop, hops_.size());
    return {};
  }

  // Named alike for every host behind it, so that they share its connection.
  static void number_jump(ssh::Hop& jump, std::size_t number) {
    jump.jump_number = number;
    jump.name = fmt::format("jump host {}", number);
  }

  Result<> add_secrets(const inventory::Host& host, ssh::Hop& hop) {
    auto& login = hop.credentials;
    login.key_passphrase = TRY(host_secret(call_, host, vault::Kind::key_passphrase));
    login.password = TRY(host_secret(call_, host, vault::Kind::login_password));
    if (login.password) {
      const auto account = fmt::format("{} {}@{}:{}", host.name, hop.user, hop.address, hop.port);
      login.refusal_file = call_.services.home.path("logins/" + crypto::sha256_hex(account));
    }
    return {};
  }

  // Applies ProxyCommand to `hop`, or adds the hops of ProxyJump before it.
  Result<> add_way_to(const inventory::Host& host, const ssh::HostConfig& config, ssh::Hop& hop,
                      int depth) {
    hop.proxy_command =
        TRY(ssh::expand_tokens(config.proxy_command, config, local_, ssh::TokenUse::command));
    const auto jumps =
        TRY(ssh::expand_tokens(config.proxy_jump, config, local_, ssh::TokenUse::path));
    bool first = true;
    for (const auto& written : split_list(jumps)) {
      const auto address = ssh::Address::parse(written);
      if (depth == kMaxJumpDepth) {
        return bad_config(host, "its ProxyJump forms a cycle, or has over 16 levels", written);
      }
      if (!address) return bad_config(host, "its ProxyJump is not [USER@]HOST[:PORT]", written);
      const ssh::HostQuery query{
          .name = address->host, .user = address->user, .port = address->port};
      const auto jump_config = TRY(surroundings_->configure(query));
      auto jump = TRY(make_hop(host, *jump_config));
      // Each later one is reached through the one before it, whatever its own settings say.
      if (std::exchange(first, false)) TRY(add_way_to(host, *jump_config, jump, depth + 1));
      number_jump(jump, hops_.size() + 1);
      jump.credentials.key_passphrase = TRY(host_secret(call_, host, vault::Kind::key_passphrase));
      hops_.push_back(std::move(jump));
    }
    return {};
  }

  Result<ssh::Hop> make_hop(const inventory::Host& host, const ssh::HostConfig& config) {
    if (!config.unsupported.empty() && destination_.transport == inventory::Transport::native) {
      return bad_config(host, "sshgate does not support " + config.unsupported, config.name);
    }
    ssh::Hop hop{
        .entry = host.name,
        .address = config.host_name,
        .port = config.port,
        .user = config.user,
        .host_key_alias = config.host_key_alias,
        .accept_new_host_key = host.host_key_policy == inventory::HostKeyPolicy::accept_new};
    hop.connect_timeout = config.connect_timeout.value_or(hop.connect_timeout);
    hop.keepalive_interval = config.keepalive_interval.value_or(hop.keepalive_interval);
    TRY(add_known_hosts(host, config, hop));

    auto& login = hop.credentials;
    login.identities_only = config.identities_only;
    login.identity_files = TRY(paths(config.identity_files, config));
    login.certificate_files = TRY(paths(config.certificate_files, config));
    if (config.identity_files.empty())
      login.default_identity_files = default_identity_files(local_.home);
    login.agent_socket = TRY(agent(config));
    return hop;
  }

  Result<> add_known_hosts(const inventory::Host& host, const ssh::HostConfig& config,
                           ssh::Hop& hop) {
    auto& files = hop.known_hosts_files;
    if (!host.known_hosts.empty()) {
      files = {inventory_path(call_, host.known_hosts)};
      return {};
    }
    files = {local_.home + "/.ssh/known_hosts", local_.home + "/.ssh/known_hosts2"};
    if (!config.user_known_hosts_files.empty()) {
      files = TRY(paths(config.user_known_hosts_files, config));
    }
    // ssh was told to keep no keys, but sshgate checks every host.
    if (files.empty()) files = {call_.services.home.path("known_hosts")};
    Paths global{"/etc/ssh/ssh_known_hosts"};
    if (!config.global_known_hosts_files.empty()) {
      global = TRY(paths(config.global_known_hosts_files, config));
    }
    hop.global_known_hosts = global.size();
    files.insert(files.end(), global.begin(), global.end());
    return {};
  }

  Result<std::string> agent(const ssh::HostConfig& config) {
    auto written = config.identity_agent;
    if (written.starts_with('$') && !written.starts_with("${")) {
      written = "${" + written.substr(1) + '}';
    }
    if (written.empty() || written == "SSH_AUTH_SOCK" || written == "${SSH_AUTH_SOCK}") {
      return surroundings_->agent_for(call_);
    }
    const auto socket = TRY(paths({written}, config));
    return socket.empty() ? "" : socket.front();
  }

  // Leaves out those that name nothing.
  Result<Paths> paths(const Paths& written, const ssh::HostConfig& config) {
    Paths found;
    for (const auto& each : written) {
      if (each == "/dev/null" || to_lower(each) == "none") continue;
      const auto tokens = TRY(ssh::expand_tokens(each, config, local_, ssh::TokenUse::path));
      if (const auto path = with_variables(tokens)) {
        found.push_back(os::absolute_path(*path, local_.home, local_.home));
      }
    }
    return found;
  }

  // Nothing if one of its ${VARIABLES} is not set.
  std::optional<std::string> with_variables(std::string text) {
    return ssh::expand_variables(std::move(text),
                                 [this](const std::string& name) -> std::optional<std::string> {
                                   if (name == "HOME") return local_.home;
                                   if (call_.services.isolated) return std::nullopt;
                                   auto value = call_.front.environment_variable(name);
                                   return value ? std::optional{*std::move(value)} : std::nullopt;
                                 });
  }

  static Failure bad_config(const inventory::Host& host, const std::string& fault,
                            std::string_view detail) {
    return fail({.code = ErrorCode::invalid,
                 .cause = fmt::format("{}: ssh_config: {}", host.name, fault),
                 .next_step = "the operator changes ssh_config for this host",
                 .detail = printable(detail)});
  }

  gate::Call& call_;
  const inventory::Host& destination_;
  std::shared_ptr<Surroundings> surroundings_;
  const ssh::LocalAccount& local_;
  std::vector<ssh::Hop> hops_;
};

}  // namespace

Result<> check_local_mode_possible(const gate::Call& call) {
  if (!call.services.isolated) return {};
  return fail(ErrorCode::denied,
              "local mode would run as the isolated daemon's account, which holds the keys",
              "add this machine as an ordinary host, with an account of its own");
}

std::vector<std::string> default_identity_files(const std::string& home) {
  std::vector<std::string> files;
  for (const auto* kind : {"ed25519", "ecdsa", "rsa", "ed25519_sk", "ecdsa_sk"}) {
    files.push_back(home + "/.ssh/id_" + kind);
  }
  return files;
}

std::string identity_path(gate::Call& call, const inventory::Host& host) {
  return host.identity_file.empty() ? "" : inventory_path(call, host.identity_file);
}

Result<ssh::Route> route_to(gate::Call& call, const inventory::Host& host, Secrets secrets) {
  if (host.transport == inventory::Transport::local) {
    TRY(check_local_mode_possible(call));
    ssh::Route here{
        .host = host.name, .hops = {{.name = host.name}}, .caller_uid = call.caller.uid};
    if (secrets == Secrets::without) return ssh::needs_a_server(here);
    here.local_directory =
        call.caller.origin.directory.empty() ? "/" : call.caller.origin.directory;
    return here;
  }
  auto hops = TRY(Router{call, host}.hops(secrets));
  ssh::Route route{.host = host.name,
                   .hops = std::move(hops),
                   // The daemon's own account, for all of an isolated one's callers.
                   .caller_uid = Surroundings::of(call)->account().uid,
                   .system_client = host.transport == inventory::Transport::ssh,
                   .ssh_config_alias = host.ssh_config_alias,
                   .windows = host.os == "windows"};
  // ssh looks in the account's home whatever $HOME is, but naming a file hides the system's.
  if (route.system_client && !Surroundings::of(call)->at_home()) {
    const auto file = Surroundings::of(call)->account().home + "/.ssh/config";
    route.ssh_config_file = os::stamp_of(file).exists ? file : "/dev/null";
  }
  return route;
}

}  // namespace sshgate::ops::reach
