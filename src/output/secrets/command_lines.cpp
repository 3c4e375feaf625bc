#include "output/secrets/command_lines.hpp"

#include <memory>
#include <mutex>

#include <re2/re2.h>

#include "base/text.hpp"
#include "output/secrets/assignments.hpp"

namespace sshgate::output {
namespace {

// Compiled on first need: most command lines name none of these programs.
struct PasswordArgument {
  std::string_view program;
  std::string_view lead;  // From the program's name to the password.
  bool piped = false;     // The password is echoed into the program instead.
  mutable std::once_flag compiled;
  mutable std::unique_ptr<RE2> pattern;
};

const RE2& pattern_of(const PasswordArgument& argument) {
  std::call_once(argument.compiled, [&] {
    const std::string word = R"re(('[^']*'|"[^"]*"|[^\s'";|&]+))re";
    const std::string program{argument.program};
    const std::string lead{argument.lead};
    const auto source =
        argument.piped
            ? R"(\b(?:echo|printf)\s+(?:-\w+\s+|['"]%s(?:\\n)?['"]\s+)*)" + word +
                  R"(\s*\|[^|;&\n]*)" + program + lead
            : R"(\b)" + program + R"([\w.-]*(?:[ \t](?:[^|;&\n]|\\\n)*?)??[ \t])" + lead + word;
    argument.pattern = std::make_unique<RE2>(source, RE2::Latin1);
  });
  return *argument.pattern;
}

const PasswordArgument kPasswordArguments[] = {
    {"mysql", "-p"},
    {"mariadb", "-p"},
    {"7z", "-p"},
    {"sshpass", R"(-p\s*)"},
    {"mongo", R"(-p\s*)"},
    {"login", R"(-p\s+)"},  // docker, podman, helm registry, az, oc.
    {"useradd", R"(-p\s+)"},
    {"usermod", R"(-p\s+)"},
    {"redis-cli", R"((?:-a|--pass|(?i:auth))\s+)"},
    {"curl", R"((?:-[a-zA-Z]*[uU]\s*|--(?:proxy-)?user[\s=]+)['"]?[^\s:'"]*:)"},
    {"smbclient", R"(-U\s*['"]?[^\s%]*%)"},
    {"ldap", R"(-w\s*)"},
    {"sqlcmd", R"(-P\s*)"},
    {"ipmitool", R"(-P\s*)"},
    {"zip", R"(-P\s*)"},
    {"openssl", R"((?:-k\s+|['"]?pass:))"},
    {"keytool", R"(-\w*pass\s+)"},
    {"htpasswd", R"(-\w*b\w*\s+(?:-\w+\s+)*\S+\s+\S+\s+)"},
    {"sudo", R"(\s+(?:-\w+\s+)*-\w*S)", true},
    {"chpasswd", "", true},
    {"passwd", R"(\s+--stdin)", true},
    {"--password-stdin", "", true},
};

}  // namespace

void find_password_arguments(std::string_view command, std::vector<Span>& spans) {
  for (const auto& argument : kPasswordArguments) {
    if (!contains(command, argument.program)) continue;
    re2::StringPiece rest{command.data(), command.size()};
    re2::StringPiece word;
    while (RE2::FindAndConsume(&rest, pattern_of(argument), &word)) {
      const std::size_t quotes = word[0] == '\'' || word[0] == '"' ? 1 : 0;
      const auto begin = static_cast<std::size_t>(word.data() - command.data()) + quotes;
      const std::size_t size = word.size() - 2 * quotes;
      if (!is_placeholder(command.substr(begin, size))) spans.push_back({begin, begin + size});
    }
  }
}

}  // namespace sshgate::output
