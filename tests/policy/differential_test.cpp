// The parser and the analysis against shfmt, bash and dash, on generated lines.

#include <unistd.h>

#include <algorithm>
#include <set>

#include <boost/json/parse.hpp>
#include <gtest/gtest.h>

#include "base/json.hpp"
#include "base/os/process.hpp"
#include "base/text.hpp"
#include "line_generator.hpp"
#include "policy/analysis/step.hpp"
#include "policy/shell/parse.hpp"
#include "support/child.hpp"
#include "support/scratch.hpp"

namespace sshgate::policy {
namespace {

// $SSHGATE_TEST_LINES asks for a longer run.
std::int64_t lines_to_try() {
  return parse_integer(os::environment_variable("SSHGATE_TEST_LINES").value_or("")).value_or(150);
}

using WordCounts = std::multiset<std::size_t>;  // Of each simple command.

void count_words(const shell::Node& node, WordCounts& counts);

void count_words(const std::vector<shell::Piece>& pieces, WordCounts& counts) {
  for (const shell::Piece& piece : pieces) {
    count_words(piece.inner, counts);
    for (const shell::Node& body : piece.body) count_words(body, counts);
  }
}

void count_words(const shell::Node& node, WordCounts& counts) {
  if (node.kind == shell::Node::Kind::simple && !node.words.empty())
    counts.insert(node.words.size());
  for (const shell::Word& word : node.words) count_words(word.pieces, counts);
  for (const shell::Assignment& assignment : node.assignments)
    count_words(assignment.value.pieces, counts);
  for (const shell::Redirect& redirect : node.redirects)
    count_words(redirect.target->pieces, counts);
  for (const shell::Node& child : node.children) count_words(child, counts);
}

void count_words(const json::value& value, WordCounts& counts) {
  if (value.is_array()) {
    for (const json::value& item : value.get_array()) count_words(item, counts);
  }
  if (!value.is_object()) return;
  const std::size_t words = array_at(value.get_object(), "Args").size();
  if (text_at(value.get_object(), "Type") == "CallExpr" && words > 0) counts.insert(words);
  for (const auto& field : value.get_object()) count_words(field.value(), counts);
}

TEST(Differential, FindsTheCommandsThatShfmtFinds) {
  const std::string shfmt = test::find_program("shfmt");
  if (shfmt.empty()) GTEST_SKIP() << "shfmt is not installed";
  LineGenerator generator{1};
  for (std::int64_t round = 0; round < lines_to_try(); ++round) {
    const std::string line = generator.line(true);
    WordCounts ours;
    ASSERT_EQ(shell::parse(line, [&](const shell::Node& node) { count_words(node, ours); }).doubt,
              "")
        << line;
    const test::Finished tree =
        test::run_program({.argv = {shfmt, "-ln=bash", "--to-json"}, .input = line});
    ASSERT_EQ(tree.exit_code, 0) << line << tree;
    json::parse_options options;
    options.max_depth = 200;
    WordCounts theirs;
    count_words(json::parse(tree.out, {}, options), theirs);
    EXPECT_EQ(ours, theirs) << line;
  }
}

// A directory in which every program only writes down how it was called.
class Stage {
 public:
  Stage() {
    const std::string stub = scratch_.write(
        "bin/a", "#!/bin/sh\nIFS=' '\nprintf '%s\\0' \"${0##*/}${1+ }$*\" >>\"$CALLS\"\n", 0700);
    for (const char* name : {"b", "c", "E", "out"}) link_as(stub, name);
    for (int number = 0; number < LineGenerator::kPrograms; ++number)
      link_as(stub, "p" + std::to_string(number));
    for (const char* real : {"env", "timeout", "sh"}) link_as(test::find_program(real), real);
    scratch_.write("work/out", "");
  }

  [[nodiscard]] std::set<std::string> calls_by(const std::string& shell, const std::string& line) {
    // A file for each line, since what one left in the background may still be writing.
    const std::string log = "calls" + std::to_string(++lines_);
    scratch_.write(log, "");
    test::run_program(
        {.argv = {shell, "-c", line},
         .environment = {{"PATH", scratch_.path("bin")}, {"CALLS", scratch_.path(log)}},
         .directory = scratch_.path("work")});
    const std::string calls = scratch_.read(log);
    std::set<std::string> found;
    for (const std::string_view call : split(calls, '\0')) found.emplace(call);
    found.erase("");
    return found;
  }

 private:
  void link_as(const std::string& target, const std::string& name) const {
    ASSERT_EQ(symlink(target.c_str(), scratch_.path("bin/" + name).c_str()), 0);
  }

  test::Scratch scratch_;
  int lines_ = 0;
};

std::string program_in(const std::string& call) { return call.substr(0, call.find(' ')); }

struct Foreseen {
  std::set<std::string> calls;
  std::set<std::string> programs;
  std::set<std::string> with_unknown_words;
  bool is_opaque = false;
};

Foreseen foresee(const std::string& line) {
  Foreseen foreseen;
  const std::string limit = analyse({.text = line}, Catalogue::built_in(), [&](const Step& step) {
    foreseen.is_opaque = foreseen.is_opaque || step.kind == Step::Kind::opaque;
    if (step.kind != Step::Kind::command) return;
    foreseen.calls.insert(step.text);
    if (step.text.starts_with('p')) foreseen.programs.insert(program_in(step.text));
    if (step.has_unknown_words || contains(step.text, "$$") || contains(step.text, "$#") ||
        contains(step.text, "$!")) {
      foreseen.with_unknown_words.insert(program_in(step.text));
    }
  });
  EXPECT_EQ(limit, "");
  return foreseen;
}

void expect_agreement(const std::string& name, bool mangle) {
  const std::string shell = test::find_program(name);
  if (shell.empty()) GTEST_SKIP() << name << " is not installed";
  Stage stage;
  LineGenerator generator{mangle ? 2U : 3U};
  for (std::int64_t accepted = 0; accepted < lines_to_try();) {
    const std::string line =
        mangle ? generator.mangled(generator.line(true)) : generator.line(name == "bash");
    const Foreseen foreseen = foresee(line);
    ASSERT_TRUE(mangle || !foreseen.is_opaque) << line;
    if (foreseen.is_opaque) continue;
    ++accepted;
    std::set<std::string> programs;
    for (const std::string& call : stage.calls_by(shell, line)) {
      programs.insert(program_in(call));
      EXPECT_TRUE(foreseen.calls.contains(call) ||
                  foreseen.with_unknown_words.contains(program_in(call)))
          << name << " ran [" << call << "] for:\n"
          << line;
    }
    EXPECT_TRUE(mangle || programs == foreseen.programs) << line;
  }
}

TEST(Differential, ForeseesExactlyWhatBashRuns) { expect_agreement("bash", false); }
TEST(Differential, ForeseesExactlyWhatDashRuns) { expect_agreement("dash", false); }
TEST(Differential, MissesNothingThatBashRunsOfAMangledLine) { expect_agreement("bash", true); }
TEST(Differential, MissesNothingThatDashRunsOfAMangledLine) { expect_agreement("dash", true); }

}  // namespace
}  // namespace sshgate::policy
