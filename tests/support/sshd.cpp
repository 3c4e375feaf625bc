#include "support/sshd.hpp"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include <fmt/core.h>

#include "base/os/file.hpp"
#include "base/text.hpp"
#include "support/results.hpp"

namespace sshgate::test {

void generate_key(const std::string& path, const std::string& type, const std::string& passphrase) {
  std::vector<std::string> argv = {"ssh-keygen", "-q", "-t", type,   "-N", passphrase,
                                   "-a",         "1",  "-C", "test", "-f", path};
  if (type == "rsa") argv.insert(argv.end(), {"-b", "2048"});
  output_of(argv);
}

std::vector<int> descendants_of(int pid) {
  std::vector<int> found = {pid};
  for (std::size_t next = 0; next < found.size(); ++next) {
    const auto children =
        os::read_file(fmt::format("/proc/{0}/task/{0}/children", found[next]), SIZE_MAX);
    const std::string list = children.value_or("");
    for (const auto word : split(list, ' ')) {
      if (const auto child = parse_integer(word)) found.push_back(static_cast<int>(*child));
    }
  }
  return {found.begin() + 1, found.end()};
}

Sshd::Sshd(SshdOptions options) : options_(std::move(options)), command_(options_.launcher) {
  generate_key(identity_file());
  files_.write("authorized_keys", files_.read("client_key.pub"));
  for (const auto& type : options_.host_key_types) generate_key(host_key_file(type), type);
  const auto server = options_.dropbear ? prepare_dropbear() : prepare_openssh();
  command_.insert(command_.end(), server.begin(), server.end());
  start();
}

Sshd::~Sshd() { stop(); }

std::string Sshd::user() { return ::getpwuid(::geteuid())->pw_name; }

std::string Sshd::host_key_file(const std::string& type) const {
  return files_.path("host_" + (type.empty() ? options_.host_key_types.front() : type));
}

std::string Sshd::host_key(const std::string& type) const {
  const auto line = must(os::read_file(host_key_file(type) + ".pub", SIZE_MAX));
  return line.substr(0, line.rfind(' '));
}

std::string Sshd::fingerprint(const std::string& type) const {
  const auto listing = output_of({"ssh-keygen", "-l", "-f", host_key_file(type) + ".pub"});
  return std::string{split(listing, ' ').at(1)};
}

std::string Sshd::known_hosts_line(std::uint16_t port) const {
  return fmt::format("[127.0.0.1]:{} {}\n", port == 0 ? this->port() : port, host_key());
}

std::vector<std::string> Sshd::prepare_openssh() const {
  if (::geteuid() == 0) ::mkdir("/run/sshd", 0755);  // Its privilege separation directory.
  const auto match = std::min(options_.config.find("Match "), options_.config.size());
  std::string config = options_.config.substr(0, match);
  config += fmt::format(R"(
ListenAddress 127.0.0.1:{}
PidFile none
AuthorizedKeysFile {}
SetEnv HOME={}
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
PermitUserRC no
PrintMotd no
PrintLastLog no
MaxStartups 400
)",
                        port(), files_.path("authorized_keys"), home_.path());
  if (!contains(options_.config, "Subsystem")) config += "Subsystem sftp internal-sftp\n";
  for (const auto& type : options_.host_key_types) {
    config += fmt::format("HostKey {}\n", host_key_file(type));
  }
  config += options_.config.substr(match);
  return {find_program("sshd"),   "-D", "-f", files_.write("sshd_config", config), "-E",
          files_.write("log", "")};
}

// Dropbear reads authorized_keys only from the account's home, so nss_wrapper gives it another.
std::vector<std::string> Sshd::prepare_dropbear() const {
  home_.write(".ssh/authorized_keys", files_.read("authorized_keys"));
  const auto accounts = files_.write("passwd", fmt::format("{}:x:{}:{}::{}:/bin/sh\n", user(),
                                                           ::geteuid(), ::getegid(), home_.path()));
  const auto groups = files_.write("group", fmt::format("{}:x:{}:\n", user(), ::getegid()));
  const std::string key = files_.path("dropbear_key");
  output_of({"dropbearconvert", "openssh", "dropbear", host_key_file(""), key});
  return {"sh", "-c",
          fmt::format("LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD={} NSS_WRAPPER_GROUP={} "
                      "exec {} -F -E -s -m -r {} -p 127.0.0.1:{} -P {} 2>>{}",
                      accounts, groups, find_program("dropbear"), key, port(), files_.path("pid"),
                      files_.write("log", ""))};
}

void Sshd::start() {
  server_ = std::make_unique<Child>(Invocation{.argv = command_});
  if (!eventually([this] { return bool{connect_to_loopback(port())}; }, Duration{20'000})) {
    server_->signal(SIGKILL);
    throw std::runtime_error("the SSH server did not start: " + log() + server_->finish().err);
  }
}

void Sshd::stop() {
  if (!server_) return;
  // Each connection has a session of its own, so the server's process group does not reach it.
  for (const int pid : descendants_of(server_->pid())) ::kill(pid, SIGKILL);
  server_.reset();
  // A child that was only just forked still holds the listening socket.
  std::ignore = eventually([this] { return !connect_to_loopback(port()); }, Duration{20'000});
}

}  // namespace sshgate::test
