#include "transfer/replacer.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "transfer/remote_files.hpp"
#include "transfer/shell_client.hpp"

namespace sshgate::transfer {
namespace {

// Before 8.17, cp --attributes-only empties its target.
constexpr std::string_view kReplacerScript = R"sh(
if [ -t 0 ]; then stty raw -echo -iexten; fi
exec 2>/dev/null; set +eu -f; unset IFS; export LC_ALL=C
set -- $(ls -ldn "$file"); printf '%s ' "$1" "$2" "$5"
set -- $(cp --version)
case "$2 $4" in
  '(GNU '[0-7].*|'(GNU 8.'?|'(GNU 8.1'[0-6]) ;;
  '(GNU '*) [ -d /proc/self/fd ] && printf %s- able shell && exec sh;;
esac
printf %s- shell)sh";

}  // namespace

std::string Replacer::start(const std::string& path) {
  const auto& access = files_.access();
  unable_ = true;
  if (access.plain_exec || access.route.windows) return {};
  auto started = files_.start_script(fmt::format("file={}{}", shell_quote(path), kReplacerScript));
  if (!started) return {};
  unable_ = !started->said.ends_with("able-shell-");
  if (!unable_) shell_ = files_.shell_session(std::move(started->channel));
  return std::move(started->said);
}

std::uint16_t Replacer::count_links(const std::string& path, std::uint64_t size) {
  const std::lock_guard lock{mutex_};
  const auto said = start(path);
  const auto words = split(said, ' ');
  // SFTP may be confined to another root, where this path is another file's.
  return words.size() > 2 && words[2] == std::to_string(size) ? links_in(said) : 0;
}

ShellClient* Replacer::able_shell() {
  if (!shell_ && !unable_) start("/");
  return shell_ ? &dynamic_cast<ShellClient&>(shell_->client()) : nullptr;
}

std::vector<bool> Replacer::find_bare(const std::vector<std::string>& paths) {
  constexpr std::size_t kAtOnce = 200;
  const std::lock_guard lock{mutex_};
  std::vector<bool> bare(paths.size());
  auto* const client = able_shell();
  if (client == nullptr) return bare;
  for (std::size_t first = 0; first < paths.size(); first += kAtOnce) {
    const auto some = std::span{paths}.subspan(first, std::min(kAtOnce, paths.size() - first));
    client->are_bare(some, [&bare, first, some](const Result<bool>& answer) {
      std::fill_n(bare.begin() + static_cast<std::ptrdiff_t>(first), some.size(),
                  answer.value_or(false));
    });
    shell_->pump_until([&] { return client->output().empty(); });
  }
  shell_->settle();
  return bare;
}

std::vector<Result<bool>> Replacer::try_in_shell(const std::vector<Succession>& due) {
  const std::lock_guard lock{mutex_};
  std::vector<Result<bool>> results(due.size(), false);
  auto* const client = able_shell();
  if (client == nullptr) {
    if (files_.access().stop.requested()) results.assign(due.size(), fail(cancellation()));
    return results;
  }
  auto next = results.begin();
  for (const auto& succession : due) {
    const auto result = next++;
    client->succeed(succession, files_.options().elevation.has_value(),
                    [result](Result<bool> answer) { *result = std::move(answer); });
  }
  shell_->settle();
  return results;
}

void Replacer::replace(FileClient& plain, const std::vector<Succession>& due) {
  if (due.empty()) return;
  const auto results = try_in_shell(due);
  for (std::size_t i = 0; i < due.size(); ++i) {
    if (!results[i] || *results[i]) {
      due[i].done(results[i].map([](bool) {}));
      continue;
    }
    plain.change(due[i].change, [this, done = due[i].done](const Result<>& renamed) {
      if (renamed && !files_.access().route.windows) dropped_ = true;
      done(renamed);
    });
  }
}

void Replacer::close() {
  const std::lock_guard lock{mutex_};
  shell_.reset();
}

}  // namespace sshgate::transfer
