// Programs that a test starts. Every function throws on failure, which fails the test.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/os/fd.hpp"
#include "base/time.hpp"

namespace sshgate::test {

inline constexpr Duration kPatience = std::chrono::seconds{60};

struct Invocation {
  std::vector<std::string> argv;
  // Besides these it gets only PATH and the sanitizers' options: no HOME, no ssh-agent.
  std::map<std::string, std::string> environment;
  std::string directory;
  std::optional<std::string> input;  // Written to a pipe, which is then closed. Else /dev/null.
  bool keep_input_open = false;      // For Child::write.
  bool merge_streams = false;        // stderr goes where stdout goes, as on a terminal.
  bool on_terminal = false;          // All three streams are one pty, its controlling terminal.
};

struct Finished {
  int exit_code = -1;  // 128 plus the number of the signal that ended it.
  std::string out;
  std::string err;

  [[nodiscard]] json::object json() const;  // stdout, parsed.
};
std::ostream& operator<<(std::ostream& stream, const Finished& finished);

// Runs in a session of its own, and is killed with its process group when this is destroyed or
// the test dies.
class Child {
 public:
  explicit Child(const Invocation& invocation);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  [[nodiscard]] int pid() const { return pid_; }
  void signal(int number) const;
  void write(std::string_view bytes);
  void close_input();

  // Reads stdout until it holds `text`, and returns and forgets it up to the end of that text.
  std::string read_through(std::string_view text);

  // Waits for the end, with the output that read_through has not returned.
  Finished finish(Duration patience = kPatience);

 private:
  bool pump(Deadline deadline);

  int pid_ = -1;
  os::Fd input_;
  os::Fd out_;
  os::Fd err_;
  std::string unsent_;
  bool close_when_sent_ = false;
  Finished finished_;
};

Finished run_program(const Invocation& invocation);

// stdout of a program that must succeed.
std::string output_of(std::vector<std::string> argv);

// The program's path, looking in the sbin directories too; empty if it is not installed.
[[nodiscard]] std::string find_program(const std::string& name);

// Polls until the condition holds. False if it never does.
[[nodiscard]] bool eventually(const std::function<bool()>& condition,
                              Duration patience = kPatience);

}  // namespace sshgate::test
