#include "isolation/service.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <fmt/core.h>

#include "api/system_gateway.hpp"
#include "base/os/file.hpp"
#include "base/os/links.hpp"
#include "base/os/process.hpp"
#include "base/os/socket.hpp"
#include "base/os/tree.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "front/client/launcher.hpp"

namespace sshgate::isolation {
namespace {

constexpr const char* kSocketUnitPath = "/etc/systemd/system/sshgate.socket";
constexpr const char* kServiceUnitPath = "/etc/systemd/system/sshgate.service";

constexpr const char* kSocketUnit = R"(# Written by `sshgate init --isolated`.
[Unit]
Description=Socket of sshgate, the SSH gateway for agents

[Socket]
ListenStream={socket}
# The daemon asks the kernel who has connected, and serves only its two groups.
SocketMode=0666
DirectoryMode=0755
RemoveOnStop=yes

[Install]
WantedBy=sockets.target
)";

constexpr const char* kServiceUnit =
    R"(# Written by `sshgate init --isolated`. Change it with `systemctl edit sshgate`.
[Unit]
Description=sshgate, the SSH gateway for agents
Documentation=man:sshgate(1)
Requires=sshgate.socket
After=sshgate.socket network.target
# At a limit the socket would fail too, and stay down.
StartLimitIntervalSec=0

[Service]
ExecStart={daemon} --isolated
User={account}
UMask=0077
LimitCORE=0
# The daemon first, so that changes under way get a moment to end.
KillMode=mixed

ProtectSystem=strict
# With the other settings here, "strict" leaves these writable.
ReadOnlyPaths=/run -/dev/shm -/dev/mqueue
ReadWritePaths={home}
ProtectHome=yes
PrivateTmp=yes
PrivateDevices=yes
PrivateIPC=yes
PrivateMounts=yes
RemoveIPC=yes
ProtectProc=invisible
ProcSubset=pid
ProtectClock=yes
ProtectControlGroups=yes
ProtectHostname=yes
ProtectKernelLogs=yes
ProtectKernelModules=yes
ProtectKernelTunables=yes

NoNewPrivileges=yes
CapabilityBoundingSet=
LockPersonality=yes
MemoryDenyWriteExecute=yes
RestrictNamespaces=yes
RestrictRealtime=yes
RestrictSUIDSGID=yes
# Netlink tells whose connection has reached a tunnel.
RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6 AF_NETLINK
SystemCallArchitectures=native
SystemCallFilter=@system-service
SystemCallFilter=~@privileged @resources
SystemCallErrorNumber=EPERM
)";

// See sd_booted(3).
bool runs_systemd() { return os::stamp_of("/run/systemd/system").exists; }

// Whether it has to be written.
bool plan_unit(Plan& plan, const std::string& path, const std::string& text) {
  if (os::read_file(path, text.size()) == text) return false;
  plan.add("write " + path, [path, text]() -> Result<> {
    TRY(os::write_atomically(path, text));
    if (::chmod(path.c_str(), 0644) != 0) return os::system_failure("change the mode of " + path);
    return {};
  });
  return true;
}

}  // namespace

Result<std::string> protected_daemon_path() {
  auto daemon = TRY(os::resolve_links(os::parent_of(os::executable_path()) + "/sshgated"));
  const auto unfit = [&](const std::string& why) {
    return fail(ErrorCode::invalid, "the service cannot run " + printable(daemon) + ": " + why,
                "install sshgate as root, below /usr/local or from its package, and run that one");
  };
  for (const char* hidden : {"/home", "/root", "/tmp", "/var/tmp", "/run/user"}) {
    if (os::is_within(daemon, hidden)) return unfit(fmt::format("it does not see {}", hidden));
  }
  if (shell_quote(daemon) != daemon || contains(daemon, "%"))
    return unfit("its path needs quoting");
  for (std::string path = daemon; path != "/"; path = os::parent_of(path)) {
    const auto info = os::info_at(AT_FDCWD, path);
    if (!info.exists() || (info.mode & S_IXOTH) == 0) return unfit(path + " is not open to it");
    if (info.uid != 0 || (info.mode & (S_IWGRP | S_IWOTH)) != 0) {
      return unfit("others than root can change " + path);
    }
  }
  return daemon;
}

void plan_service(Plan& plan, const std::string& daemon) {
  namespace gateway = api::system_gateway;
  const std::string socket = gateway::entrance().socket();
  bool changed = false;
  if (os::stamp_of(os::parent_of(kSocketUnitPath)).exists) {
    changed |=
        plan_unit(plan, kSocketUnitPath, fmt::format(kSocketUnit, fmt::arg("socket", socket)));
    changed |= plan_unit(
        plan, kServiceUnitPath,
        fmt::format(kServiceUnit, fmt::arg("daemon", daemon),
                    fmt::arg("account", gateway::kAccount), fmt::arg("home", gateway::kHome)));
  }
  const bool listening = os::connect_unix(socket).has_value();
  if (runs_systemd()) {
    if (changed || !listening) {
      plan.add_command("systemctl daemon-reload && systemctl enable --now sshgate.socket");
    }
    if (changed && listening) {
      plan.notes.emplace_back(
          "a daemon that runs keeps its old sandbox until `systemctl restart sshgate`");
    }
    return;
  }
  if (!listening) {
    plan.add("start " + daemon + " --isolated",
             [daemon] { return client::start_daemon(daemon, "--isolated"); });
  }
  plan.notes.push_back(fmt::format(
      "systemd is not running, so the daemon has no sandbox; have root run `{} --isolated` at boot",
      daemon));
}

void plan_removing_service(Plan& plan) {
  if (runs_systemd() && os::stamp_of(kSocketUnitPath).exists) {
    plan.add_command("systemctl disable --now sshgate.socket && systemctl stop sshgate.service");
  }
  for (const char* path : {kSocketUnitPath, kServiceUnitPath, api::system_gateway::kEntrance}) {
    if (!os::stamp_of(path).exists) continue;
    plan.add(fmt::format("remove {}", path), [path] {
      os::remove_path(path);
      return Result<>{};
    });
  }
  // A unit that has failed stays listed even without its file.
  if (runs_systemd()) {
    plan.add_command("systemctl daemon-reload && systemctl reset-failed 'sshgate.*'");
  }
}

}  // namespace sshgate::isolation
