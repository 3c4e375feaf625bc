// Programs that run another command.

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "policy/analysis/walker.hpp"
#include "policy/catalogue/word_list.hpp"

namespace sshgate::policy {
namespace {

struct PlainWrapper {
  std::string_view name;
  std::string_view options;
  std::size_t operands = 0;  // Before the command.
  // If set, what it runs is never a read, and rules see the wrapper in front of it.
  std::string_view not_read;
};

constexpr std::array<PlainWrapper, 19> kPlainWrappers = {{
    {"timeout", "-s= -k= -v --signal= --kill-after= --preserve-status --foreground --verbose", 1},
    {"nice", "-N -n= --adjustment="},
    {"ionice", "-c= -n= -t --class= --classdata= --ignore"},
    {"stdbuf", "-i= -o= -e= --input= --output= --error="},
    {"time", "-p -v -f= --portability --verbose --format="},
    {"taskset", "-c --cpu-list", 1},
    {"command", "-p"},
    {"builtin", ""},
    {"exec", ""},
    {"busybox", ""},
    {"watch", "-n= -d? -t -b -e -g -c -x -p --interval= --differences? --no-title --color --exec"},
    {"nohup", "", 0, "nohup can write nohup.out, and outlives the call"},
    {"setsid", "-f -w -c --fork --wait", 0, "setsid outlives the call"},
    {"flock", "-n -s -x -e -o -w= -E= --nonblock --shared --exclusive --timeout=", 1,
     "flock creates and holds a lock"},
    {"chroot", "--userspec= --groups=", 1, "it runs under another root"},
    {"nsenter", "-t= --target= -a -m? -u? -i? -n? -p? --all --mount? --net? --pid?", 0,
     "it runs in another process's namespaces"},
    {"strace", "-f -c -t -T -r -y -e= -s= -o=", 0,
     "strace can write files and change system calls"},
    {"systemd-run", "-u= -p= -t -q -P --unit= --property= --scope --user --wait --pipe --collect",
     0, "it starts a unit"},
    {"unshare", "-m -u -i -n -p -U -r -f", 0, "it runs in new namespaces"},
}};

constexpr std::string_view kSudoOptions =
    "-u= -g= -p= -D= -n -E -H -S -b -k -i -s --user= --group= --prompt= --chdir= --non-interactive "
    "--preserve-env? --set-home --stdin --login --shell";
constexpr std::string_view kSuOptions =
    "- -l -m -p -c= -u= -g= -s= --login --preserve-environment --command= --user= --group= "
    "--shell=";
constexpr std::string_view kComposeOptions =
    "-f= -p= --file= --project-name= --project-directory= --profile=";
constexpr std::string_view kContainerExecOptions =
    "-i -t -T -u= -w= -e= --interactive --tty --no-TTY --no-tty --user= --workdir= --env= --index=";
constexpr std::string_view kKubectlExecOptions =
    "-n= -c= -i -t -q --namespace= --context= --container= --stdin --tty --quiet";

bool take_subcommand(Fields& words, std::string_view name) {
  if (words.empty() || words.front().pattern != name) return false;
  words = words.subspan(1);
  return true;
}

std::string prefix_through(Fields words, Fields inner, const Context& context) {
  return std::string{context.prefix} + text_of(words.first(words.size() - inner.size())) + ' ';
}

}  // namespace

bool Walker::unwrap(std::string_view name, Fields words, const Context& context) {
  if (name == "env") return env(words, context);
  if (name == "xargs") return xargs(words, context);
  if (name == "find") return find(words, context);
  if (is_listed(name, "sh bash dash ash zsh ksh")) return run_shell(name, words, context);
  if (is_listed(name, "sudo sudoedit doas su runuser pkexec run0"))
    return elevate(name, words, context);
  if (is_listed(name, "docker podman nerdctl docker-compose podman-compose kubectl oc")) {
    return container_exec(name, words, context);
  }
  return plain_wrapper(name, words, context);
}

void Walker::enter(Fields words, const LeadingOptions& options, const Context& context) {
  emit(step_for(Step::Kind::wrapper, words, context), context);
  if (!options.doubt().empty()) opaque(text_of(words), options.doubt(), context);
}

// In a process of its own, which has the directory but not the shell's variables.
void Walker::run_apart(Fields inner, Context context, const Value& directory) {
  Scope scope{directory};
  context.scope = &scope;
  ++context.wrappers;
  wrapped_output_ = run(inner, context);
}

void Walker::shell_text(Fields text, Fields parameters, Context context, const Value& directory) {
  if (!std::ranges::all_of(text, &Field::is_literal)) {
    opaque(text_of(text), "a shell runs text that is not known", context);
  }
  Scope scope{directory};
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const Field& parameter = parameters[index];
    if (parameter.is_split || (parameter.many && (index == 0 || parameter.is_unknown()))) break;
    scope.set(std::to_string(index), Value::of(parameter.pattern));
    if (parameter.many) break;
  }
  context.scope = &scope;
  context.tested = context.must_succeed = context.wants_output = false;
  context.input = nullptr;
  if (++context.wrappers <= kMaxWrappers) return script(text_of(text), context);
  run(text, context);  // Which reports the limit.
}

bool Walker::plain_wrapper(std::string_view name, Fields words, const Context& context) {
  const auto* wrapper = std::ranges::find(kPlainWrappers, name, &PlainWrapper::name);
  if (wrapper == kPlainWrappers.end()) return false;
  Fields inner = words.subspan(1);
  LeadingOptions options{wrapper->options};
  options.take(inner);
  if (wrapper->operands > 0) options.take_operand(inner);
  const bool is_about_a_process =
      options.has("-p --pid") && is_listed(name, "ionice taskset strace");
  if (inner.empty() || is_about_a_process) return false;
  enter(words, options, context);

  Context inside = context;
  const std::string prefix = prefix_through(words, inner, context);
  if (!wrapper->not_read.empty()) {
    inside.prefix = prefix;
    inside.not_read = wrapper->not_read;
    inside.elsewhere = context.elsewhere || is_listed(name, "chroot nsenter");
  }
  if (name == "watch" && !options.has("-x --exec")) {
    shell_text(inner, {}, inside, context.scope->directory());
  } else if (name == "flock" && is_listed(inner.front().pattern, "-c --command")) {
    shell_text(inner.subspan(1), {}, inside, context.scope->directory());
  } else if (is_listed(name, "command builtin time")) {  // These may run it in this very shell.
    const Scope::Mark mark = context.scope->mark();
    ++inside.wrappers;
    run(inner, inside);
    context.scope->join(mark);
  } else {
    run_apart(inner, inside, context.scope->directory());
  }
  return true;
}

bool Walker::env(Fields words, const Context& context) {
  Fields inner = words.subspan(1);
  LeadingOptions options{"- -i -u= -C= -S= --ignore-environment --unset= --chdir= --split-string="};
  options.take(inner);
  const Field* text = options.last("-S --split-string");
  const auto is_command = [](const Field& word) { return !contains(word.pattern, "="); };
  if (text == nullptr && std::ranges::none_of(inner, is_command)) return false;
  enter(words, options, context);
  if (text != nullptr) {
    opaque(text_of(words), "env splits text by rules of its own", context);
    shell_text({text, 1}, {}, context, context.scope->directory());
    return true;
  }
  while (export_field(inner.front(), context)) inner = inner.subspan(1);
  const Field* directory = options.last("-C --chdir");
  run_apart(
      inner, context,
      directory != nullptr ? directory_after(*directory, context) : context.scope->directory());
  return true;
}

bool Walker::run_shell(std::string_view name, Fields words, const Context& context) {
  Fields rest = words.subspan(1);
  LeadingOptions options{"-c -e -u -x -l -o= --login --norc --noprofile"};
  options.take(rest);
  if (!options.has("-c") || rest.empty()) return false;
  enter(words, options, context);
  // A shell takes -o's value from the next word even inside a cluster, and +x is an option too.
  const bool is_plain =
      std::ranges::all_of(options.all("-o"),
                          [](const Field& value) {
                            return is_listed(value.pattern, "pipefail errexit nounset");
                          }) &&
      !rest.front().pattern.starts_with('+');
  if (name == "zsh" || name == "ksh" || !is_plain) {
    opaque(text_of(words), "this shell reads text differently from sh and bash", context);
  }
  const std::size_t steps = deciding_steps_;
  shell_text(rest.first(1), rest.subspan(1), context, context.scope->directory());
  if (steps == deciding_steps_) emit(step_for(Step::Kind::command, words, context), context);
  return true;
}

bool Walker::elevate(std::string_view name, Fields words, const Context& context) {
  const bool is_su = name == "su" || name == "runuser";
  Fields inner = words.subspan(1);
  LeadingOptions options{is_su ? kSuOptions : kSudoOptions};
  options.take(inner);
  const Field* user = options.last("-u --user");
  if (is_su && user == nullptr) {
    user = options.take_operand(inner);
    options.take(inner);
  }
  Context inside = context;
  inside.elevated = true;
  const Field* text = is_su ? options.last("-c --command") : nullptr;
  const bool opens_shell =
      text == nullptr && (is_su ? !options.has("-u --user") || inner.empty()
                                : inner.empty() && options.has("-i -s --login --shell"));
  if (opens_shell || name == "sudoedit") {
    opaque(text_of(words), "it opens a shell or an editor as another user", inside);
    return true;
  }
  if (text == nullptr &&
      std::ranges::all_of(inner, [](const Field& word) { return contains(word.pattern, "="); })) {
    program(words, inside);
    return true;
  }
  enter(words, options, inside);
  const bool through_shell = !is_su && options.has("-i -s --login --shell");
  const Field* shell = is_su ? options.last("-s --shell") : nullptr;
  if ((through_shell && contains(text_of(inner), "$")) || (text != nullptr && !inner.empty()) ||
      (shell != nullptr && !is_listed(shell->pattern, "/bin/sh /bin/bash")) ||
      (user != nullptr && !user->is_literal()) || options.has("-g --group")) {
    opaque(text_of(words), "the user, or what a shell makes of the words, is not known", inside);
  }
  const std::string prefix =
      std::string{context.prefix} + elevation_prefix(user != nullptr ? user->written : "");
  inside.prefix = prefix;
  Value directory = context.scope->directory();
  if (options.has("- -l -i --login") || name == "pkexec") directory = Value::of("~");
  if (const Field* moved = options.last("-D --chdir")) directory = directory_after(*moved, context);
  if (text != nullptr) {
    const std::size_t steps = deciding_steps_;
    shell_text({text, 1}, {}, inside, directory);
    if (steps == deciding_steps_) emit({.text = text->written}, inside);
    return true;
  }
  while (export_field(inner.front(), inside)) inner = inner.subspan(1);
  run_apart(inner, inside, directory);
  return true;
}

bool Walker::container_exec(std::string_view name, Fields words, const Context& context) {
  const bool is_cluster = name == "kubectl" || name == "oc";
  Fields inner = words.subspan(1);
  const bool is_compose =
      name.ends_with("-compose") || (!is_cluster && take_subcommand(inner, "compose"));
  LeadingOptions global{is_cluster   ? kKubectlExecOptions
                        : is_compose ? kComposeOptions
                                     : "-H= --host= -c= --context="};
  global.take(inner);
  if (!is_cluster && !is_compose) take_subcommand(inner, "container");
  if (!take_subcommand(inner, "exec")) return false;

  LeadingOptions options{is_cluster ? kKubectlExecOptions : kContainerExecOptions};
  options.take(inner);
  options.take_operand(inner);
  if (is_cluster) options.take(inner);
  if (inner.empty()) return false;
  enter(words, global.doubt().empty() ? options : global, context);
  if (is_cluster && !options.saw_end()) {
    opaque(text_of(words), "without --, kubectl takes options from the command too", context);
  }
  Context inside = context;
  const std::string prefix = prefix_through(words, inner, context);
  inside.prefix = prefix;
  inside.elsewhere = true;
  if (!is_cluster && !is_compose && global.has("-H --host -c --context")) {
    inside.not_read = "it runs on another host";
  }
  for (const Field& variable : options.all("-e --env")) {
    if (!export_field(variable, inside))
      export_variable(variable.written, Value::unknown(), inside);
  }
  const Field* directory = options.last("-w --workdir");
  // An image's directory is as private as a home.
  run_apart(
      inner, inside,
      Value::of(directory != nullptr && directory->pattern.starts_with('/') ? directory->pattern
                                                                            : "~"));
  return true;
}

}  // namespace sshgate::policy
