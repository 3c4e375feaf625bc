// What a host says to sshgate's own scripts.

#include <algorithm>

#include <fmt/format.h>

#include "base/text.hpp"
#include "fuzz/target.hpp"
#include "remote/posix/end_marker.hpp"
#include "remote/posix/handshake.hpp"
#include "remote/posix/shell_dialect.hpp"
#include "remote/posix/spool.hpp"

namespace sshgate::fuzz {
namespace {

namespace posix = remote::posix;

// The input's parts, between bars, come on stdout and stderr in turn.
std::string shake_hands(std::string_view input, const remote::Command& command, Dice* cutter) {
  posix::Handshake handshake{"T", command};
  std::array<std::string, 2> passed;
  std::string sent;
  std::size_t side = 0;
  for (const auto part : split(input, '|')) {
    for (const auto piece : cutter != nullptr ? cutter->cut(part) : std::vector{part}) {
      std::string bytes{piece};
      handshake.feed(static_cast<Stream>(side), bytes);
      passed.at(side) += bytes;
      sent += std::exchange(handshake.outbox(), {});
    }
    side = 1 - side;
  }
  require(sent.empty() || contains(input, "T:ready:"), "nothing is sent before a runner is ready");
  require(handshake.started() || (passed[0] + passed[1]).empty(), "noise is not passed on");
  require(sent.find("hunter2") == sent.rfind("hunter2"), "a password is sent at most once");
  require(std::ranges::all_of(handshake.process_groups(), [](long group) { return group > 1; }),
          "no group that means everyone can be stopped");
  return fmt::format("{}|{}|{}|{}", sent, passed[0], passed[1], handshake.started());
}

void fuzz_handshake(std::string_view input) {
  using Method = remote::Elevation::Method;
  Dice dice{input};
  remote::Command command{.text = "id", .pty = dice.flip(), .login_shell = dice.flip()};
  if (dice.flip()) {
    command.elevation = {
        .method = dice.flip() ? Method::sudo : Method::su, .user = "root", .password = "hunter2"};
  }
  const auto whole = shake_hands(input, command, nullptr);
  const auto in_pieces = shake_hands(input, command, &dice);
  // su's prompt is known only by where the output pauses.
  const bool by_su = command.elevation && command.elevation->method == Method::su;
  require(by_su || whole == in_pieces, "the dialogue does not depend on how it is cut");
}

std::string read_to_end(const std::vector<std::string_view>& pieces) {
  posix::EndMarker marker{"T"};
  std::string output;
  for (std::size_t i = 0; i <= pieces.size(); ++i) {
    std::string bytes{i < pieces.size() ? pieces[i] : ""};
    marker.feed(bytes, i == pieces.size());
    output += bytes;
  }
  return fmt::format("{} {} {}", output, marker.exit_code().value_or(-1), marker.output_ended());
}

void fuzz_end_marker(std::string_view input) {
  const auto whole = read_to_end({input});
  require(whole == read_to_end(Dice{input}.cut(input)), "the end does not depend on the cuts");
  require(contains(input, "\036T:ended:") || whole == fmt::format("{} -1 false", input),
          "output passes unchanged");
}

std::string read_spool(const std::vector<std::string_view>& pieces) {
  std::string heard;
  posix::SpoolReader reader{[&](Stream stream, std::uint64_t offset, std::string_view bytes) {
    for (const char byte : bytes) {
      heard.append({static_cast<char>(stream), static_cast<char>(offset++), byte});
    }
  }};
  for (const auto piece : pieces) reader.feed(piece);
  const auto state = reader.state();
  if (!state) return heard;
  require(state->stage != posix::JobState::Stage::running || state->number > 1,
          "no group that means everyone can be stopped");
  return fmt::format("{} {} {}", heard, static_cast<int>(state->stage), state->number);
}

void fuzz_spool(std::string_view input) {
  require(read_spool({input}) == read_spool(Dice{input}.cut(input)),
          "a spool reads the same however it is cut");
}

// Each K in the input stands for the shell's key.
void fuzz_terminal(std::string_view input) {
  posix::ShellDialect dialect;
  const auto line = dialect.encode_line("id");
  const auto key = split(line, ' ').at(1);
  std::string stream;
  for (const char byte : input) stream += byte == 'K' ? key : std::string_view{&byte, 1};
  std::string output;
  int turns = 0;
  for (const auto piece : Dice{input}.cut(stream)) {
    const auto reading = dialect.read(piece, {});
    output += reading.output;
    turns += reading.turn ? 1 : 0;
  }
  require(turns <= std::ranges::count(input, 'K') / 2, "only the key makes a turn");
  require(turns > 0 || stream.starts_with(output), "output passes unchanged");
}

}  // namespace

void add_host_reply_targets(Targets& targets) {
  targets.push_back(
      {"handshake", fuzz_handshake, [] {
         return literals_in("tests/remote/handshake_test.cpp") +
                Samples{
                    "hi T:ready:4321b:|T:ready:stderr:T:password::|T:ready:9:|T:ready:stderr:|"
                    "T:ready:10:|T:ready:stderr:|T:started:.:out|T:started:stderr:err",
                    "T:ready:7:T:ready:stderr:Password: ||T:failed:directory:"};
       }});
  targets.push_back({"end_marker", fuzz_end_marker,
                     [] { return Samples{"out\036T:ended:137:late\036T:ended::", "a\036T:end"}; }});
  targets.push_back({"spool", fuzz_spool, [] {
                       return Samples{"running 77 0\nout 0 3\nabcerr 10 1\nx", "exited 3 1\n",
                                      "timed_out 1 0\n", "vanished 0 0\n"};
                     }});
  targets.push_back({"terminal", fuzz_terminal,
                     [] { return Samples{"out\n\x1eK:0:/srv:K", "a\x1eK:999:/:Kb\x1eK:1::K"}; }});
}

}  // namespace sshgate::fuzz
