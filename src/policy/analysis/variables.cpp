#include "policy/analysis/variables.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "policy/catalogue/word_list.hpp"

namespace sshgate::policy {
namespace {

constexpr std::string_view kCosmeticVariables =
    "LC_* LANG LANGUAGE TZ TERM COLUMNS LINES NO_COLOR CLICOLOR CLICOLOR_FORCE SYSTEMD_COLORS "
    "SYSTEMD_URLIFY S_COLORS S_TIME_FORMAT TIME_STYLE QUOTING_STYLE BLOCK_SIZE GREP_COLORS "
    "LS_COLORS MANWIDTH DEBIAN_FRONTEND GIT_OPTIONAL_LOCKS GIT_TERMINAL_PROMPT";

constexpr std::string_view kHeededVariables =
    "IFS HOME USER LOGNAME HOSTNAME PWD OLDPWD ENV BASH* SHELL* SHLVL PS0 PS1 PS2 PS3 PS4 PROMPT_* "
    "GLOB* EXECIGNORE "
    "FIGNORE HIST* OPT* RANDOM SRANDOM SECONDS LINENO EPOCH* UID EUID PPID GROUPS FUNC* PIPESTATUS "
    "DIRSTACK COMP* MAIL* TMOUT TIMEFORMAT POSIXLY_CORRECT TEXTDOMAIN* TMPDIR EDITOR VISUAL "
    "BROWSER "
    "LD_* DYLD_* GLIBC_* GCONV_* MALLOC_* GIT_* LESS* MORE MAN* PYTHON* PERL* RUBY* NODE_* NPM_* "
    "npm_* PIP_* JAVA_* KUBE* HELM_* DOCKER_* COMPOSE_* CONTAINER* XDG_* SSH_* SSL* OPENSSL_* "
    "SYSTEMD_* DBUS_* SUDO_* APT_* DPKG_* RPM_* AWS_* CURL_* RIPGREP_* GREP_* PS_* TERMINFO* "
    "SSHGATE_* HOSTALIASES RES_* LOCALDOMAIN GZIP BZIP* XZ_* ZIP* UNZIP* TAPE MAGIC PG* MYSQL_* "
    "CARGO_* "
    "RUSTUP_* GO* GNUPG* ANSIBLE_*";

constexpr std::string_view kPublicVariables =
    "PATH MANPATH LD_LIBRARY_PATH PYTHONPATH CLASSPATH SHELL OLDPWD EDITOR VISUAL PAGER TMPDIR "
    "DISPLAY MAIL BASH BASH_VERSION OSTYPE HOSTTYPE MACHTYPE KUBECONFIG VIRTUAL_ENV NODE_ENV "
    "RAILS_ENV APP_ENV GOPATH GOROOT XDG_* SUDO_USER";

bool mentions_any(std::string_view name, std::string_view parts) {
  return any_word(parts, [&](std::string_view part) { return contains(name, part); });
}

}  // namespace

bool is_harmless_export(std::string_view name, const Value& value) {
  const bool is_pager = is_listed(name, "PAGER GIT_PAGER SYSTEMD_PAGER MANPAGER");
  if (!is_pager && !is_listed(name, kCosmeticVariables)) return false;
  return std::ranges::all_of(value.patterns, [&](const std::string& pattern) {
    if (is_pager) return pattern.empty() || pattern == "cat";
    // A locale or a zone can be given as a file to load.
    return !has_wildcard(pattern) && pattern.find_first_of("/:") != 0 && !contains(pattern, "..");
  });
}

bool is_heeded_variable(std::string_view name) {
  if (is_listed(name, kHeededVariables) || to_lower(name).ends_with("_proxy")) return true;
  if (name.ends_with("PATH") && !name.ends_with("_PATH")) return true;
  return any_word("PAGER _OPTIONS _OPTS _COMMAND",
                  [&](std::string_view ending) { return name.ends_with(ending); });
}

std::optional<Value> inherited_value(std::string_view name) {
  if (name == "HOME") return Value::of("~");
  if (name == "?" || name == "$" || name == "#") return Value::of({kDigits});
  if (is_listed(name, "! UID EUID PPID RANDOM SECONDS LINENO SHLVL EPOCHSECONDS")) {
    return Value{.patterns = {{kDigits}}, .may_be_empty = true};
  }
  if (is_listed(name, "USER LOGNAME HOSTNAME")) {
    return Value{.patterns = {{kToken}}, .may_be_empty = true};
  }
  const std::string lower = to_lower(name);
  const bool is_local =
      lower == name && !mentions_any(lower, "pass secret token key proxy auth url");
  if (is_local || name.ends_with("_HOME") || is_listed(name, kPublicVariables) ||
      is_listed(name, kCosmeticVariables)) {
    return Value::unknown();
  }
  return std::nullopt;
}

}  // namespace sshgate::policy
