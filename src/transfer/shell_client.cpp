#include "transfer/shell_client.hpp"

#include <algorithm>
#include <charconv>
#include <ctime>
#include <set>
#include <utility>

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/os/file.hpp"
#include "base/text.hpp"

namespace sshgate::transfer {
namespace {

constexpr std::string_view kStatFields = "%f %s %u %g %Y ";
constexpr std::size_t kLongestAnswer = 96 * 1024 * 1024;
constexpr std::size_t kPrintfBytes = 16 * 1024;  // Fits an argument where printf is a program.

Failure unreadable_answer() {
  return fail(ErrorCode::failed,
              "the host has no SFTP server, and its shell's answer made no sense",
              "ask the operator to install an SFTP server on it");
}

// No operand may look like an option.
std::string operand(const std::string& path) {
  return shell_quote(path.starts_with('/') ? path : "./" + path);
}

template <class Number>
bool take_number(std::string_view& text, Number& number, int base = 10) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  if (error != std::errc{} || !text.starts_with(' ')) return false;
  text.remove_prefix(1);
  return true;
}

Result<FileInfo> take_info(std::string_view& text) {
  FileInfo info;
  std::uint32_t mode = 0;
  if (!take_number(text, mode, 16) || !take_number(text, info.size) ||
      !take_number(text, info.uid) || !take_number(text, info.gid) ||
      !take_number(text, info.modified) || info.size >> 62U != 0) {
    return unreadable_answer();
  }
  info.kind = kind_of_mode(mode);
  info.mode = static_cast<std::uint16_t>(mode & 07777U);
  return info;
}

// Each record is the fields, the count of links, "./", the name and "/\n": a name holds anything
// but a slash.
Result<std::vector<TreeEntry>> parse_records(std::string_view text) {
  std::vector<TreeEntry> entries;
  while (!text.empty()) {
    auto info = TRY(take_info(text));
    std::uint32_t links = 0;
    if (take_number(text, links)) info.links = std::min<std::uint32_t>(links, UINT16_MAX);
    const auto end = text.find("/\n", 2);
    if (!text.starts_with("./") || end == std::string_view::npos) return unreadable_answer();
    TRY(add_listed(entries, text.substr(2, end - 2), info));
    text.remove_prefix(end + 2);
  }
  return entries;
}

std::string printing(std::string_view bytes) {
  std::string script = "{ :";
  for (std::size_t at = 0; at < bytes.size(); at += kPrintfBytes) {
    script += " && printf '";
    for (const unsigned char byte : bytes.substr(at, kPrintfBytes)) {
      if (byte >= ' ' && byte <= '~' && byte != '\'' && byte != '%' && byte != '\\' &&
          byte != '-') {
        script += static_cast<char>(byte);
      } else {
        script +=
            {'\\', static_cast<char>('0' + (byte >> 6U)),
             static_cast<char>('0' + ((byte >> 3U) & 7U)), static_cast<char>('0' + (byte & 7U))};
      }
    }
    script += '\'';
  }
  return script + "; }";
}

std::string setting(const Attributes& attributes, const std::string& file) {
  std::string script = ":";
  if (const auto& owner = attributes.owner) {
    script += fmt::format(" && chown {}:{} {}", owner->uid, owner->gid, file);
  }
  if (attributes.mode) script += fmt::format(" && chmod {:o} {}", *attributes.mode, file);
  if (attributes.modified) {
    const auto when = fmt::gmtime(std::clamp<std::time_t>(*attributes.modified, 0, 0xFFFFFFFF));
    script += fmt::format(" && touch -c -t {:%Y%m%d%H%M.%S} {}", when, file);
  }
  return script;
}

// A umask that adds to the host's whatever `mode` leaves out.
std::string narrowed_umask(std::uint16_t mode) {
  return fmt::format("umask $(printf %o $(($(umask) | {})))", 0777U & ~unsigned{mode});
}

}  // namespace

ShellClient::ShellClient(const std::string& token) : token_(token) {
  output_ = "LC_ALL=C TZ=UTC0 CDPATH=; export LC_ALL TZ; exec 3>&1\n";
  run(":", {.done = [this](const Answer& answer) { greeted_ = answer.output.has_value(); }});
}

// The answer is the output, the token, the exit status, the errors and the token again. A script
// that a lost link cuts short leaves its parenthesis open, so none of it runs.
void ShellClient::run(std::string_view script, Awaited awaited) {
  fmt::format_to(
      std::back_inserter(output_),
      "{{ e=$( exec 2>&1 >&3 </dev/null; {0} ); printf '{1}%s %s{1}' \"$?\" \"$e\"; }}\n", script,
      token_);
  awaited_.push_back(std::move(awaited));
}

Result<> ShellClient::feed(std::string_view bytes) {
  input_.append(bytes);
  std::size_t start = 0;
  for (;;) {
    const auto first = input_.find(token_, std::max(start, searched_));
    const auto second = first == std::string::npos ? first : input_.find(token_, first + 1);
    if (second == std::string::npos) {
      searched_ = std::min(first, input_.size() - std::min(input_.size(), token_.size()));
      break;
    }
    if (awaited_.empty() || second < first + token_.size()) return unreadable_answer();
    const auto awaited = std::move(awaited_.front());
    awaited_.pop_front();
    const std::string_view input = input_;
    const auto verdict = trim(input.substr(first + token_.size(), second - first - token_.size()));
    if (verdict == "0") {
      awaited.done({input.substr(start, first - start)});
    } else {
      const bool forbidden = contains(verdict, "denied") || contains(verdict, "not permitted");
      const bool missing =
          contains(verdict, "No such file") || contains(verdict, "Not a directory");
      const auto refusal = forbidden ? Refusal::forbidden
                           : missing ? Refusal::missing
                                     : Refusal::other;
      const auto reason = trim(verdict.substr(verdict.rfind(':') + 1)).substr(0, 200);
      awaited.done({fail(file_error(refusal, awaited.attempt, awaited.path, reason)), forbidden});
    }
    start = second + token_.size();
  }
  input_.erase(0, start);
  searched_ -= std::min(searched_, start);
  if (input_.size() > kLongestAnswer) return unreadable_answer();
  return {};
}

void ShellClient::abort(const Error& error) {
  while (!awaited_.empty()) {
    const auto awaited = std::move(awaited_.front());
    awaited_.pop_front();
    awaited.done({fail(error)});
  }
}

void ShellClient::ask_name(std::string_view command, const std::string& path,
                           Done<std::string> done) {
  auto on_answer = [done = std::move(done)](const Answer& answer) {
    done(answer.output.and_then([](std::string_view name) -> Result<std::string> {
      if (!name.ends_with('\n')) return unreadable_answer();
      return std::string{name.substr(0, name.size() - 1)};
    }));
  };
  // readlink fails in silence; stat says why.
  run(fmt::format("{0} {1} || {{ stat -L {1} >/dev/null; false; }}", command, operand(path)),
      {"resolve", path, std::move(on_answer)});
}

void ShellClient::real_path(const std::string& path, Done<std::string> done) {
  ask_name("readlink -f", path, std::move(done));
}

void ShellClient::read_link(const std::string& path, Done<std::string> done) {
  ask_name("readlink", path, std::move(done));
}

void ShellClient::stat(const std::string& path, bool follow_link, Done<FileInfo> done) {
  auto on_answer = [done = std::move(done)](const Answer& answer) {
    done(answer.output.and_then([](std::string_view text) { return take_info(text); }));
  };
  run(fmt::format("stat {}-c '{}' {}", follow_link ? "-L " : "", kStatFields, operand(path)),
      {"look at", path, std::move(on_answer)});
}

void ShellClient::list(const std::string& path, std::uint64_t /*directory_size*/,
                       Done<std::vector<TreeEntry>> done) {
  auto on_answer = [done = std::move(done)](const Answer& answer) {
    done(answer.output.and_then(parse_records));
  };
  run(fmt::format("stat {0}/. >/dev/null && cd {0} && "
                  "find . -mindepth 1 -maxdepth 1 -exec stat -c '{1}%h %n/' {{}} +",
                  operand(path), kStatFields),
      {"list", path, std::move(on_answer)});
}

void ShellClient::read(Read read, Done<ReadEnd> done) {
  const auto script = fmt::format(
      "stat -L {0} >/dev/null && {{ dd bs=1 skip={1} count=0 2>/dev/null; head -c {2}; }} <{0} && "
      "stat -L -c '/{3}' {0}",
      operand(read.path), read.offset, read.length, kStatFields);
  const auto path = read.path;
  auto on_answer = [read = std::move(read), done = std::move(done)](const Answer& answer) {
    done(answer.output.and_then([&](std::string_view text) -> Result<ReadEnd> {
      const auto length = text.rfind('/');
      if (length > read.length) return unreadable_answer();
      auto fields = text.substr(length + 1);
      const auto info = TRY(take_info(fields));
      read.sink(read.offset, text.substr(0, length));
      return ReadEnd{.length = length, .info = info};
    }));
  };
  run(script, {"read", path, std::move(on_answer)});
}

void ShellClient::write(const Write& write, Done<Written> done) {
  const auto file = operand(write.path);
  const auto opening =
      write.open == Write::Open::create
          ? fmt::format("{} && set -C && : >{}", narrowed_umask(write.creation_mode), file)
          : fmt::format("stat {} >/dev/null", file);
  // dd reports its progress where errors go, so that is shown only if it fails.
  const auto script = fmt::format(
      "{} && {{ e=$({} | dd of={} bs={} seek={} {} {} 2>&1) || "
      "{{ printf '%s\\n' \"$e\" | grep -v -e records -e copied >&2; false; }}; }} && {}",
      opening, printing(write.bytes), file, kWriteAlignment, write.offset / kWriteAlignment,
      write.open == Write::Open::truncate ? "" : "conv=notrunc", write.sync ? "conv=fsync" : "",
      setting(write.attributes, file));
  auto on_answer = [done = std::move(done)](const Answer& answer) {
    if (answer.forbidden) return done(Written::refused);
    done(answer.output.map([](std::string_view) { return Written::done; }));
  };
  run(script, {"write", write.path, std::move(on_answer)});
}

void ShellClient::change(const Change& change, Done<> done) {
  const auto file = operand(change.path);
  std::string script;
  switch (change.kind) {
    case Change::Kind::make_directory:
      script = narrowed_umask(change.attributes.mode.value_or(0777)) + " && mkdir " + file;
      break;
    case Change::Kind::set_attributes:
      script = setting(change.attributes, file);
      break;
    case Change::Kind::remove_file:
      script = "rm -f " + file;
      break;
    case Change::Kind::remove_directory:
      script = "rmdir " + file;
      break;
    case Change::Kind::replace:
      script = fmt::format("[ ! -d {1} ] && mv -f {0} {1}", operand(change.replacement), file);
      break;
  }
  auto on_answer = [done = std::move(done)](const Answer& answer) {
    done(answer.output.map([](std::string_view) {}));
  };
  run(script, {attempt_of(change.kind), change.path, std::move(on_answer)});
}

// The directory is entered and both files are opened before anything is checked or changed, so what
// was checked is what gets changed.
void ShellClient::succeed(const Succession& succession, bool wary, Done<bool> done) {
  constexpr std::string_view kRefuseLinks = R"sh(
[ "$(readlink /proc/self/fd/4 /proc/self/fd/5)" = "${d%/}/$p
${d%/}/$o" ] && [ "$PWD" = "$d" ] || { echo 'a link has appeared in its path' >&2; exit 1; })sh";
  const auto& change = succession.change;
  const auto mode = change.attributes.mode.value_or(succession.old_mode);
  const auto script = fmt::format(
      R"sh(d={} p={} o={} n=/proc/self/fd/4
{}cd -P "$d" && exec 4<"./$p" 5<"./$o" || exit{}
{{ [ -w $n ] || chmod u+w $n; }} && cp --attributes-only --preserve=mode,xattr /proc/self/fd/5 $n &&
{}mv -fT "./$p" "./$o" && printf done)sh",
      operand(os::parent_of(change.path)), shell_quote(base_name(change.replacement)),
      shell_quote(base_name(change.path)), wary ? "" : R"([ -f "$d/$p" ] || exit 0; )",
      wary ? kRefuseLinks : "",
      wary || mode != succession.old_mode ? fmt::format("chmod {:o} $n && ", mode) : "");
  auto on_answer = [done = std::move(done)](const Answer& answer) {
    done(answer.output.map([](std::string_view said) { return said == "done"; }));
  };
  run(script, {"replace, with its attributes,", change.path, std::move(on_answer)});
}

// An archive holds each attribute, ACLs among them, in a record whose name starts with SCHILY.
// GNU tar's status 1 says only that a file changed, as a directory does when it gains a part file.
void ShellClient::are_bare(std::span<const std::string> paths, Done<bool> done) {
  std::set<std::string> operands;
  for (const auto& path : paths) operands.insert({operand(path), operand(os::parent_of(path))});
  const auto script = fmt::format(
      "{{ TAR_OPTIONS= tar -cPf - --xattrs --xattrs-include='*' --no-recursion --no-unquote {} || "
      "{{ [ $? = 1 ] && tar --version | grep -q GNU; }} || echo SCHILY.; }} 2>/dev/null | "
      "grep -acF SCHILY. || :",
      fmt::join(operands, " "));
  auto on_answer = [done = std::move(done)](const Answer& answer) {
    done(answer.output.map([](std::string_view count) { return count == "0\n"; }));
  };
  run(script, {"look at", paths.front(), std::move(on_answer)});
}

}  // namespace sshgate::transfer
