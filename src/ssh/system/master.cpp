#include "ssh/system/master.hpp"

#include <sys/socket.h>

#include <array>
#include <cstdlib>
#include <utility>

#include <fmt/core.h>

#include "base/os/detached.hpp"
#include "base/os/file.hpp"
#include "base/os/process.hpp"
#include "base/os/socket_pair.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "ssh/system/arguments.hpp"

namespace sshgate::ssh {
namespace {

// Its stdout is the lifeline, and it has a process group of its own. ssh's messages are passed on
// until we stop listening, and dropped from then on. $0 is the directory.
constexpr std::string_view kKeeper = R"(exec 3<&1
"$@" 2>&1 3<&- | { cat && printf '\nsshgate: ssh has ended\n'; exec cat >/dev/null; } &
read -r nothing <&3
rm -f -- "$0"/control*; rmdir -- "$0"
kill 0)";
constexpr std::string_view kEndedMark = "\nsshgate: ssh has ended\n";

constexpr Duration kSocketCheckInterval{2};
constexpr std::size_t kMostLogBytes = std::size_t{1} << 20;
// Logging in may wait for a touch on a hardware key.
constexpr Duration kLoginAllowance = std::chrono::seconds{30};

struct Symptom {
  std::string_view printed;
  ErrorCode code;
  std::string_view cause;
  std::string_view next_step;  // {} is the host.
};

constexpr std::string_view kAskForTest = "ask the operator to run `sshgate host test {}`";
constexpr Symptom kSymptoms[] = {
    {"REVOKED HOST KEY", ErrorCode::host_key_refused, "(host key): it is revoked", kAskForTest},
    {"IDENTIFICATION HAS CHANGED", ErrorCode::host_key_refused, "(host key): it has changed",
     kAskForTest},
    {"Host key verification failed", ErrorCode::host_key_unknown, "(host key): it is not known",
     "ask the operator to run `sshgate host trust {}`"},
    {"Permission denied (", ErrorCode::login_refused,
     "(login): it was refused; this transport sends no password or passphrase", kAskForTest},
    {"Too many authentication failures", ErrorCode::login_refused, "(login): it was refused",
     kAskForTest},
    {"Could not resolve hostname", ErrorCode::unreachable, "(name): it does not resolve",
     kAskForTest},
    {"Connection refused", ErrorCode::unreachable, "(TCP): the connection was refused",
     kAskForTest},
    {"timed out", ErrorCode::unreachable, "(TCP): no answer in time", kAskForTest},
    {"ssh: not found", ErrorCode::invalid, "(start): no ssh is on the daemon's PATH",
     "ask the operator to install OpenSSH, or to set `transport: native` for {}"},
    {"Bad configuration option", ErrorCode::invalid,
     "(start): ssh refused its configuration; it must be OpenSSH 8.7 or later", kAskForTest},
    {"", ErrorCode::unreachable, "(connection): it did not get as far as a login", kAskForTest},
};

Failure explain_log(const Route& route, std::string_view log) {
  std::string said;
  for (const auto line : split(log.substr(0, log.find(kEndedMark)), '\n')) {
    if (!line.starts_with("debug") && !trim(line).empty()) said += std::string{trim(line)} + '\n';
  }
  const Symptom* symptom = kSymptoms;
  while (!contains(said, symptom->printed)) ++symptom;
  return fail(
      {.code = symptom->code,
       .cause = fmt::format("the system's ssh cannot reach {}{} {}", route.host,
                            route.hops.size() > 1 ? " or a jump host of it" : "", symptom->cause),
       .next_step = fmt::format(fmt::runtime(symptom->next_step), route.host),
       .detail = printable_lines(trim(said))});
}

std::string logged_after(std::string_view log, std::string_view label) {
  const auto start = log.find(label);
  if (start == std::string_view::npos) return {};
  log.remove_prefix(start + label.size());
  return std::string{log.substr(0, log.find_first_of("\"\r\n"))};
}

Result<std::string> make_control_directory() {
  // Not under $TMPDIR, which may be too long for a socket's path.
  std::string path = "/tmp/sshgate-ssh.XXXXXX";
  if (::mkdtemp(path.data()) == nullptr) return os::system_failure("make a directory for ssh");
  return path;
}

Result<os::Fd> launch(const Route& route, const std::string& directory, const std::string& socket) {
  os::DetachedProgram keeper{
      .argv = {"/bin/sh", "-c", std::string{kKeeper}, directory},
      .environment = os::inherited_environment(
          {"PATH", "HOME", "KRB5CCNAME", "KRB5_CONFIG", "SSH_SK_PROVIDER", "XDG_RUNTIME_DIR"})};
  for (auto& word : TRY(master_arguments(route, socket))) keeper.argv.push_back(std::move(word));
  auto ends = TRY(os::make_socket_pair());
  keeper.stdout_fd = ends.second.get();
  TRY(os::start_detached(std::move(keeper)));
  return std::move(ends.first);
}

}  // namespace

Result<Master> start_master(const Route& route, const Stop& stop, Deadline deadline) {
  const auto directory = TRY(make_control_directory());
  Master master{.control_path = directory + "/control"};
  auto lifeline = launch(route, directory, master.control_path);
  if (!lifeline) {
    os::remove_path(directory);
    return fail(lifeline.error());
  }
  master.lifeline = std::move(*lifeline);

  deadline = std::min(deadline, Clock::now() + route.hops.back().connect_timeout + kLoginAllowance);
  constexpr std::string_view kLoggedIn = "\nAuthenticated to ";
  std::string log;
  while (!contains(log, kLoggedIn) || !os::stamp_of(master.control_path).exists) {
    if (stop.requested()) {
      return fail(ErrorCode::cancelled, fmt::format("stopped while connecting to {}", route.host),
                  "run it again if it is still wanted");
    }
    if (Clock::now() >= deadline) return explain_log(route, log + "\ntimed out");
    const auto next_look =
        contains(log, kLoggedIn) ? Clock::now() + kSocketCheckInterval : deadline;
    if (!os::wait_readable({master.lifeline.get(), stop.fd()}, next_look) || stop.requested()) {
      continue;
    }
    std::array<char, 4096> chunk;
    const auto size = os::read_some(master.lifeline.get(), chunk).value_or(0);
    log.append(chunk.data(), size);
    if (size == 0 || contains(log, kEndedMark) || log.size() > kMostLogBytes) {
      return explain_log(route, log);
    }
  }
  ::shutdown(master.lifeline.get(), SHUT_RD);
  master.server_banner = "SSH-2.0-" + logged_after(log, "remote software version ");
  master.login_method = logged_after(std::string_view{log}.substr(log.find(kLoggedIn)), "using \"");
  return master;
}

std::string known_hosts_stamp(const Hop& hop) {
  std::string stamps;
  for (const auto& file : hop.known_hosts_files) {
    const auto stamp = os::stamp_of(file);
    stamps += fmt::format("{} {} {};", stamp.inode, stamp.size, stamp.changed_ns);
  }
  return stamps;
}

}  // namespace sshgate::ssh
