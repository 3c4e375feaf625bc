// Sessions with a local sftp-server or shell, with no SSH between.
#pragma once

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <random>

#include "base/os/file.hpp"
#include "support/results.hpp"
#include "support/scratch.hpp"
#include "transfer/session.hpp"
#include "transfer/sftp/client.hpp"
#include "transfer/shell_client.hpp"

namespace sshgate::transfer {

inline constexpr std::string_view kSftpServer = "exec /usr/lib/openssh/sftp-server";

// A shell line as an ordinary user, whose permissions therefore count, in a directory of its own.
class ProgramChannel : public ssh::Channel {
 public:
  ProgramChannel(const std::string& line, const test::Scratch& directory) {
    std::vector<std::string> words = {"sh", "-c",
                                      "cd " + directory.path() + " && umask 022 && " + line};
    if (::geteuid() == 0) {
      words.insert(words.begin(), {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"});
    }
    std::vector<char*> argv(words.size() + 1);
    std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
    std::array<int, 2> pair{};
    ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair.data());
    socket_.reset(pair[0]);
    const os::Fd theirs{pair[1]};
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    for (const int fd : {0, 1}) ::posix_spawn_file_actions_adddup2(&actions, theirs.get(), fd);
    ::posix_spawnp(&pid_, argv[0], &actions, nullptr, argv.data(), environ);
    ::posix_spawn_file_actions_destroy(&actions);
  }
  ~ProgramChannel() override {
    socket_.reset();
    ::waitpid(pid_, nullptr, 0);
  }

  // While there is more to send, a descriptor that is always ready stands for "room to send".
  [[nodiscard]] int ready_fd() const override { return backlog_ ? always_.get() : socket_.get(); }

  ssh::ChannelState receive(std::string& out, std::string& /*err*/) override {
    out.resize(64 * 1024);
    const auto size = ::recv(socket_.get(), out.data(), out.size(), MSG_DONTWAIT);
    out.resize(std::max<ssize_t>(size, 0));
    return {.started = true, .eof = size == 0 || (size < 0 && errno != EAGAIN)};
  }

  std::size_t send(std::string_view bytes) override {
    const auto sent = std::max<ssize_t>(
        ::send(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL), 0);
    backlog_ = sent < std::ssize(bytes);
    return sent;
  }

  void send_eof() override {}
  void send_signal(std::string_view /*name*/) override {}
  [[nodiscard]] std::string server_banner() const override { return {}; }

 protected:
  os::Fd socket_;
  os::Fd always_ = test::must(os::open_file("/dev/null", 0));

 private:
  pid_t pid_ = 0;
  bool backlog_ = false;
};

// Stands before a real server and answers in rounds: all that was asked, and only then more.
class MeddlingChannel : public ProgramChannel {
 public:
  using ProgramChannel::ProgramChannel;

  bool unruly = false;  // Answers reads short, and everything out of order.
  std::function<void(std::string& packet)> alter_reply = [](std::string&) {};
  std::function<void(int round)> before_round = [](int) {};
  int rounds = 0;

  [[nodiscard]] int ready_fd() const override { return always_.get(); }

  std::size_t send(std::string_view bytes) override {
    before_round(++rounds);
    for (auto rest = bytes; !rest.empty(); ++awaited_) {
      std::string packet{rest.substr(0, 4 + sftp::Reader{rest}.u32())};
      rest.remove_prefix(packet.size());
      if (unruly && static_cast<sftp::Type>(packet[4]) == sftp::Type::read) {
        auto& high_byte = packet[packet.size() - 2];  // Of a length up to 64 KiB.
        if (random_() % 2 == 0 && packet[packet.size() - 3] == 0 && high_byte > 8) high_byte = 7;
        if (random_() % 2 == 0 && packet[packet.size() - 3] > 1) packet[packet.size() - 3] = 1;
      }
      test::must(os::write_all(socket_.get(), packet));
    }
    return bytes.size();
  }

  ssh::ChannelState receive(std::string& out, std::string& /*err*/) override {
    std::vector<std::string> replies;
    for (; awaited_ > 0; --awaited_) {
      auto packet = read_exactly(4);
      packet += read_exactly(sftp::Reader{packet}.u32());
      alter_reply(packet);
      replies.push_back(std::move(packet));
    }
    if (unruly && rounds > 1) std::ranges::shuffle(replies, random_);
    out.clear();
    for (const auto& reply : replies) out += reply;
    return {.started = true};
  }

 private:
  std::string read_exactly(std::size_t size) {
    std::string bytes(size, '\0');
    if (::recv(socket_.get(), bytes.data(), size, MSG_WAITALL) != std::ssize(bytes)) {
      throw std::runtime_error("the server ended");
    }
    return bytes;
  }

  std::size_t awaited_ = 0;
  std::mt19937 random_{11};
};

// A scratch directory that the server's user owns, and a session on it.
class Served {
 public:
  explicit Served(const std::string& kind = "openssh", const std::string& line = "") {
    give_away("");
    std::unique_ptr<ssh::Channel> channel;
    std::unique_ptr<FileClient> client;
    if (kind == "openssh" || kind == "unruly") {
      auto meddling =
          std::make_unique<MeddlingChannel>(line.empty() ? std::string{kSftpServer} : line, files);
      meddler = meddling.get();
      meddler->unruly = kind == "unruly";
      channel = std::move(meddling);
      client = std::make_unique<sftp::Client>(sftp::Greeting{.eager = kind == "openssh"});
    } else if (kind == "direct") {
      channel = std::make_unique<ProgramChannel>(line, files);
      client = std::make_unique<sftp::Client>(sftp::Greeting{.eager = true});
    } else {
      channel = std::make_unique<ProgramChannel>(
          line + "exec " + (kind == "busybox" ? "busybox sh" : kind), files);
      client = std::make_unique<ShellClient>("0123456789abcdefghijklmnopqrstuv");
    }
    session.emplace(std::move(channel), std::move(client), stop, kNoDeadline);
  }

  std::string put(const std::string& name, std::string_view bytes, unsigned mode = 0644) const {
    auto path = files.write(name, bytes, mode);
    for (auto part = name; part != "."; part = os::parent_of(part)) give_away(part);
    return path;
  }

  void give_away(const std::string& name) const {
    if (::geteuid() == 0) std::ignore = ::lchown(files.path(name).c_str(), 65534, 65534);
  }

  test::Scratch files;
  Stop stop;
  MeddlingChannel* meddler = nullptr;
  std::optional<Session> session;
};

inline std::string noise_of_size(std::size_t size, unsigned seed = 1) {
  std::mt19937 random{seed};
  std::string bytes(size, '\0');
  std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
  return bytes;
}

}  // namespace sshgate::transfer
