#include "support/gateway.hpp"

#include <csignal>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/os/file.hpp"
#include "base/text.hpp"
#include "support/locations.hpp"
#include "support/results.hpp"

namespace sshgate::test {
namespace {

void append_to(const Scratch& directory, const std::string& name, const std::string& text) {
  directory.write(name, (directory.exists(name) ? directory.read(name) : "") + text);
}

}  // namespace

Gateway::Gateway(const std::string& policy) {
  const std::string reporting = "log_path=" + reports_.path("report");
  environment = {{"HOME", user_home_.path()},
                 {"SSHGATE_HOME", home_.path()},
                 {"ASAN_OPTIONS", reporting + ":handle_abort=1:quarantine_size_mb=8"},
                 {"UBSAN_OPTIONS", reporting + ":print_stacktrace=1"},
                 {"TSAN_OPTIONS", reporting}};
  if (policy.empty()) return;
  set_policy(policy);
  home_.write("inventory.yaml", "version: 1\nhosts:\n");
}

Gateway::~Gateway() {
  try {
    stop_daemon(SIGTERM);
    for (const auto& name : os::list_directory(reports_.path())) {
      ADD_FAILURE() << reports_.read(name);
    }
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what();
  }
}

void Gateway::add_host(const std::string& name, const Sshd& server, const std::string& extra,
                       std::uint16_t port) const {
  if (port == 0) port = server.port();
  add_host_entry(
      name, fmt::format("addr: 127.0.0.1, port: {}, user: {}, identity_file: {}{}{}", port,
                        Sshd::user(), server.identity_file(), extra.empty() ? "" : ", ", extra));
  trust(server.known_hosts_line(port));
}

void Gateway::add_host_entry(const std::string& name, const std::string& keys) const {
  append_to(home_, "inventory.yaml", fmt::format("  {}: {{ {} }}\n", name, keys));
}

void Gateway::trust(const std::string& known_hosts_line) const {
  append_to(user_home_, ".ssh/known_hosts", known_hosts_line);
}

void Gateway::set_policy(const std::string& policy) const {
  home_.write("policy.yaml", "version: 1\n" + policy);
}

Invocation Gateway::invocation(const Words& words) const {
  Invocation invocation{.argv = {program_path("sshgate")},
                        .environment = environment,
                        .directory = workspace_.path()};
  invocation.argv.insert(invocation.argv.end(), words.begin(), words.end());
  return invocation;
}

Finished Gateway::call(const Words& words) const { return run_program(invocation(words)); }

json::object Gateway::json(Words words) const {
  words.insert(words.begin(), "--json");
  return call(words).json();
}

std::vector<json::object> Gateway::audit_records() const {
  std::vector<json::object> records;
  const std::string log = home_.exists("audit.log") ? home_.read("audit.log") : "";
  for (const auto line : split(log, '\n')) {
    if (!line.empty()) records.push_back(must(parse_json_object(line)));
  }
  return records;
}

int Gateway::daemon_pid() const {
  if (!home_.exists("daemon.lock") || os::lock_file(home_.path("daemon.lock"), Clock::now())) {
    return 0;
  }
  return static_cast<int>(parse_integer(trim(home_.read("daemon.lock"))).value_or(0));
}

void Gateway::stop_daemon(int signal) const {
  const int pid = daemon_pid();
  if (pid == 0) return;
  ::kill(pid, signal);
  // A zombie has an empty command line.
  const auto gone = [pid] {
    return os::read_file(fmt::format("/proc/{}/cmdline", pid), SIZE_MAX).value_or("").empty();
  };
  if (!eventually([&] { return gone() && daemon_pid() != pid; }, Duration{30'000})) {
    ::kill(pid, SIGKILL);
    throw std::runtime_error("the daemon did not stop");
  }
}

}  // namespace sshgate::test
