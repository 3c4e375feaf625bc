// Makes random shell lines that are harmless to run where $PATH holds only stubs: they name no
// path, cannot loop for ever, and every command in them is reached.
#pragma once

#include <initializer_list>
#include <random>
#include <string>

namespace sshgate::policy {

class LineGenerator {
 public:
  static constexpr int kPrograms = 40;  // p0, p1...

  explicit LineGenerator(unsigned seed) : random_(seed) {}

  // `with_bash` adds syntax that dash refuses.
  std::string line(bool with_bash) {
    with_bash_ = with_bash;
    programs_ = 0;
    return "v='a  b'; " +
           fill(pick({"@", "@; @", "@\n@", "@ # %\n@", "% <<E\na $(p37 a) '`p38`' \\$(a)\nE\n@",
                      "% <<'E'; %\n$(a)\nE\n@", "% <<-E\n\ta\n\tE\n@"}),
                2);
  }

  // The line with a little punctuation added or taken out.
  std::string mangled(std::string line) {
    for (auto edits = 1 + random_() % 2; edits > 0; --edits) {
      const std::size_t at = random_() % line.size();
      line.replace(at, random_() % 2,
                   pick({"",  "'", "\"", "\\", "`", "$", "#", "\n", "\\\n", ";", "&",
                         "|", "(", ")",  "{",  "}", " ", ",", "<",  ">",    "!", "="}));
    }
    return line;
  }

 private:
  std::string pick(std::initializer_list<const char*> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  // In a shape, @ is any command, % a simple one without substitutions, and ^ one with them.
  std::string fill(const std::string& shape, int depth) {
    std::string text;
    for (std::size_t at = 0; at < shape.size(); ++at) {
      const char c = shape[at];
      const bool in_comment = at >= 2 && shape[at - 2] == '#';
      text += in_comment && c == '%' ? "a; b"
              : c == '@'             ? command(depth)
              : c == '%'             ? simple(0)
              : c == '^'             ? simple(depth)
                                     : std::string{c};
    }
    return text;
  }

  std::string command(int depth) {
    if (depth == 0) return simple(0);
    if (with_bash_ && random_() % 4 == 0) {
      return fill(
          pick({"^ |& ^", "^ <<< \"$(%)\"", "^ &>out", "[[ -n a$(%) ]]", "^ a{b,c} {1..2}"}),
          depth - 1);
    }
    return fill(
        pick({"^", "^ | ^", "^ && @", "! ^ || ^", "^ &&\n^", "( @ )", "{ @; }", "{ ^ & wait; }",
              "if ^; then @; fi", "if ! ^\nthen :; else @; fi", "for i in a 'b c'; do ^ $i; done",
              "case a in b) ;; (a|c) @;; esac", "x=$(^) ^", "env ^", "timeout 60 ^", "command ^",
              "sh -c 'p39 \"$1\" a\\ b' _ c", "^ >out 2>&1"}),
        depth - 1);
  }

  std::string simple(int depth) {
    const std::string number = std::to_string(programs_++ % (kPrograms - 1));
    std::string text = pick({"p", "p", "'p'", "\\p", "\"\"p"}) + number;
    for (auto words = random_() % 3; words > 0; --words) {
      text += pick({" ", " ", "\t", " \\\n "});
      text += depth > 0 && random_() % 2 == 0
                  ? fill(pick({"$(@)", "\"a $(@)\"", "`p38 a`", "${u:-$(%)}", "\"${u:-$(%)}\""}),
                         depth - 1)
                  : pick({"a", "'a; b'", "\"a | b\"", "a\\ b", "\\;", "a#b", "''", "\"\\\"\"",
                          "'\\'", "\"\\a\\\\\"", "$v", "\"$v\"", "a${v}b", "'$(a)'", "\"\\$(a)\"",
                          "done", "}", "a=b"});
    }
    return text;
  }

  std::mt19937 random_;
  bool with_bash_ = false;
  int programs_ = 0;
};

}  // namespace sshgate::policy
