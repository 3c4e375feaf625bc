#include "ops/reach/surroundings.hpp"

#include <unistd.h>

#include <array>
#include <utility>

#include <fmt/core.h>

#include "accounts/accounts.hpp"
#include "base/os/shell_child.hpp"
#include "ssh/login/agent_search.hpp"

namespace sshgate::ops::reach {
namespace {

// How long an answer stands that no file's stamp can vouch for.
constexpr auto kFreshFor = std::chrono::seconds{5};
constexpr auto kMatchExecLimit = std::chrono::seconds{30};

ssh::LocalAccount own_account() {
  const auto user = accounts::user_of(::geteuid());
  ssh::LocalAccount account{.uid = user.uid, .user = user.name, .home = user.home};
  std::array<char, 256> text{};
  ::gethostname(text.data(), text.size() - 1);
  account.machine = text.data();
  return account;
}

struct EveryHome : gate::Resident {
  explicit EveryHome(gate::Services& services) : configs(services.resident<gate::SshConfigs>()) {}

  gate::SshConfigs& configs;
  const ssh::LocalAccount account = own_account();
  std::mutex mutex;
  std::map<std::string, std::shared_ptr<Surroundings>> by_home;
};

Result<bool> run_match_command(const std::string& line, const std::string& home) {
  const auto child =
      TRY(os::ShellChild::start("exec </dev/null >/dev/null 2>&1; " + line, {"HOME=" + home}));
  if (const auto succeeded = child->wait(Clock::now() + kMatchExecLimit)) return *succeeded;
  return fail({.code = ErrorCode::unreachable,
               .cause = "a `Match exec` command in ssh_config did not end within 30s",
               .next_step = "the operator mends the command",
               .detail = line});
}

std::string pin_name(const ssh::Hop& hop) {
  return fmt::format("{}@{}:{}", hop.user, hop.address, hop.port);
}

}  // namespace

std::shared_ptr<Surroundings> Surroundings::of(gate::Call& call) {
  auto& all = call.services.resident<EveryHome>();
  const auto& stated = call.caller.origin.user_home;
  const auto& home = call.services.isolated || stated.empty() ? all.account.home : stated;
  const std::lock_guard lock{all.mutex};
  auto& slot = all.by_home[home];
  if (!slot) {
    auto account = all.account;
    account.home = home;
    slot =
        std::make_shared<Surroundings>(std::move(account), home == all.account.home, all.configs);
  }
  return slot;
}

Result<std::shared_ptr<const ssh::HostConfig>> Surroundings::configure(
    const ssh::HostQuery& query) {
  std::unique_lock lock{mutex_};
  const auto files = TRY(configs_.current(account_.home));
  if (std::exchange(files_, files) != files) hosts_.clear();
  const auto known = hosts_.find(query);
  if (known != hosts_.end() && Clock::now() < known->second.good_until) return known->second.config;

  lock.unlock();
  auto fresh = TRY(ssh::configure_host(*files, query, account_, [this](const std::string& line) {
    return run_match_command(line, account_.home);
  }));
  auto config = std::make_shared<const ssh::HostConfig>(std::move(fresh));
  lock.lock();
  if (files == files_) {
    hosts_[query] = {config, config->ran_a_command ? Clock::now() + kFreshFor : kNoDeadline};
  }
  return config;
}

Result<std::vector<std::string>> Surroundings::aliases() {
  return TRY(configs_.current(account_.home))->aliases();
}

std::string Surroundings::agent_for(const gate::Call& call) {
  const auto& stated = call.caller.origin.agent_socket;
  if (!stated.empty() && os::stamp_of(stated).exists) return stated;
  const std::lock_guard lock{mutex_};
  if (Clock::now() >= search_again_) {
    // A caller that was given another home was not meant to have the account's agent either.
    const auto places = ssh::agent_places(account_.home, account_.uid, at_home_);
    found_agent_ = ssh::find_agent(places, account_.uid);
    search_again_ = Clock::now() + kFreshFor;
  }
  return found_agent_;
}

void Surroundings::pin_agent(const ssh::Hop& hop) {
  const std::lock_guard lock{mutex_};
  pinned_agents_[pin_name(hop)] = hop.credentials.agent_socket;
}

std::optional<std::string> Surroundings::pinned_agent(const ssh::Hop& hop) {
  const std::lock_guard lock{mutex_};
  if (pinned_agents_.empty()) return std::nullopt;
  const auto found = pinned_agents_.find(pin_name(hop));
  return found == pinned_agents_.end() ? std::nullopt : std::optional{found->second};
}

}  // namespace sshgate::ops::reach
