#include "support/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

#include "base/os/detached.hpp"
#include "base/os/file.hpp"
#include "base/os/process.hpp"
#include "base/text.hpp"
#include "support/results.hpp"

namespace sshgate::test {
namespace {

std::vector<std::string> environment_of(const Invocation& invocation) {
  auto variables = invocation.environment;
  for (const auto* name : {"PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"}) {
    if (const auto value = os::environment_variable(name)) variables.emplace(name, *value);
  }
  std::vector<std::string> lines;
  lines.reserve(variables.size());
  for (const auto& [name, value] : variables) {
    lines.push_back(std::string{name}.append("=").append(value));
  }
  return lines;
}

os::Fd duplicate(const os::Fd& fd) { return os::Fd{::fcntl(fd.get(), F_DUPFD_CLOEXEC, 3)}; }

void drain_into(os::Fd& source, std::string& bytes) {
  std::array<char, 65536> chunk;
  const auto size = ::read(source.get(), chunk.data(), chunk.size());
  if (size > 0) {
    bytes.append(chunk.data(), static_cast<std::size_t>(size));
  } else if (size == 0 || errno != EAGAIN) {
    source.reset();
  }
}

}  // namespace

json::object Finished::json() const {
  auto parsed = parse_json_object(out);
  if (!parsed) throw std::runtime_error("stdout is not a JSON object: " + out + err);
  return *parsed;
}

std::ostream& operator<<(std::ostream& stream, const Finished& finished) {
  return stream << "\nexit " << finished.exit_code << "\nstdout: " << finished.out.substr(0, 2000)
                << "\nstderr: " << finished.err.substr(0, 4000);
}

Child::Child(const Invocation& invocation)
    : unsent_(invocation.input.value_or("")),
      close_when_sent_(!invocation.keep_input_open && !invocation.on_terminal) {
  std::signal(SIGPIPE, SIG_IGN);
  std::array<os::Fd, 3> theirs;
  if (invocation.on_terminal) {
    int master = -1;
    int slave = -1;
    const winsize size{.ws_row = 24, .ws_col = 80};
    if (::openpty(&master, &slave, nullptr, nullptr, &size) != 0) {
      throw std::runtime_error("cannot open a pty");
    }
    const os::Fd our_side{master};
    const os::Fd their_side{slave};
    input_ = duplicate(our_side);
    out_ = duplicate(our_side);
    for (auto& fd : theirs) fd = duplicate(their_side);
  } else {
    auto in = must(os::make_pipe());
    auto out = must(os::make_pipe());
    auto err = must(os::make_pipe());
    const bool piped = invocation.input || invocation.keep_input_open;
    theirs[0] = piped ? std::move(in.read_end) : must(os::open_file("/dev/null", O_RDONLY));
    theirs[2] = invocation.merge_streams ? duplicate(out.write_end) : std::move(err.write_end);
    theirs[1] = std::move(out.write_end);
    input_ = std::move(in.write_end);
    out_ = std::move(out.read_end);
    err_ = std::move(err.read_end);
  }
  os::set_nonblocking(input_.get());

  const std::string program = find_program(invocation.argv.at(0));
  if (program.empty()) throw std::runtime_error(invocation.argv[0] + " is not installed");
  auto words = invocation.argv;
  auto variables = environment_of(invocation);
  const auto argv = os::exec_vector(words);
  const auto envp = os::exec_vector(variables);
  pid_ = ::fork();
  if (pid_ < 0) throw std::runtime_error("cannot fork");
  if (pid_ == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::setsid();
    std::signal(SIGPIPE, SIG_DFL);
    std::signal(SIGINT, SIG_DFL);
    for (int fd = 0; fd < 3; ++fd) ::dup2(theirs.at(fd).get(), fd);
    if (invocation.on_terminal) ::ioctl(0, TIOCSCTTY, 0);
    if (invocation.directory.empty() || ::chdir(invocation.directory.c_str()) == 0) {
      ::execve(program.c_str(), argv.data(), envp.data());
    }
    ::_exit(127);
  }
  pump(Clock::now());
}

Child::~Child() {
  if (pid_ < 0) return;
  ::kill(-pid_, SIGKILL);
  ::kill(pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

void Child::signal(int number) const {
  if (pid_ > 0) ::kill(pid_, number);
}

void Child::write(std::string_view bytes) {
  unsent_ += bytes;
  const auto deadline = Clock::now() + kPatience;
  while (!unsent_.empty() && input_) {
    if (!pump(deadline)) throw std::runtime_error("the program does not read its input");
  }
}

void Child::close_input() {
  close_when_sent_ = true;
  pump(Clock::now());
}

bool Child::pump(Deadline deadline) {
  if (unsent_.empty() && close_when_sent_) input_.reset();
  std::array<pollfd, 3> watched = {{{.fd = unsent_.empty() ? -1 : input_.get(), .events = POLLOUT},
                                    {.fd = out_.get(), .events = POLLIN},
                                    {.fd = err_.get(), .events = POLLIN}}};
  if (!os::wait_for(watched, deadline)) return false;
  if (watched[0].revents != 0) {
    const auto sent = ::write(input_.get(), unsent_.data(), unsent_.size());
    if (sent > 0) unsent_.erase(0, static_cast<std::size_t>(sent));
    if ((sent < 0 && errno != EAGAIN) || (unsent_.empty() && close_when_sent_)) input_.reset();
  }
  if (watched[1].revents != 0) drain_into(out_, finished_.out);
  if (watched[2].revents != 0) drain_into(err_, finished_.err);
  return true;
}

std::string Child::read_through(std::string_view text) {
  const auto deadline = Clock::now() + kPatience;
  while (!contains(finished_.out, text)) {
    if (!out_ || !pump(deadline)) {
      throw std::runtime_error("never saw \"" + std::string{text} + "\" in: " + finished_.out +
                               finished_.err);
    }
  }
  std::string seen = finished_.out.substr(0, finished_.out.find(text) + text.size());
  finished_.out.erase(0, seen.size());
  return seen;
}

Finished Child::finish(Duration patience) {
  const auto deadline = Clock::now() + patience;
  while (out_ || err_) {
    if (!pump(deadline)) {
      throw std::runtime_error("the program did not end: " + finished_.out.substr(0, 2000) +
                               finished_.err.substr(0, 2000));
    }
  }
  int status = 0;
  if (pid_ > 0 && ::waitpid(std::exchange(pid_, -1), &status, 0) > 0) {
    finished_.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return finished_;
}

Finished run_program(const Invocation& invocation) { return Child{invocation}.finish(); }

std::string output_of(std::vector<std::string> argv) {
  const Invocation invocation{.argv = std::move(argv)};
  const auto finished = run_program(invocation);
  if (finished.exit_code != 0) {
    throw std::runtime_error(join(invocation.argv, " ") + " failed: " + finished.err);
  }
  return finished.out;
}

std::string find_program(const std::string& name) {
  if (contains(name, "/")) return ::access(name.c_str(), X_OK) == 0 ? name : "";
  const std::string search = os::environment_variable("PATH").value_or("") + ":/usr/sbin:/sbin";
  for (const auto directory : split(search, ':')) {
    std::string path = std::string{directory} + '/' + name;
    if (::access(path.c_str(), X_OK) == 0) return path;
  }
  return {};
}

bool eventually(const std::function<bool()>& condition, Duration patience) {
  const auto deadline = Clock::now() + patience;
  for (Duration pause{2}; !condition(); pause = std::min(pause * 2, Duration{100})) {
    if (Clock::now() >= deadline) return false;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

}  // namespace sshgate::test
