#include "api/fleet_parameters.hpp"

namespace sshgate::api {
namespace file_verbs {
namespace {

using Parameters = std::vector<Parameter>;

Parameter switch_named(std::string_view name, std::string_view help,
                       std::string_view aliases = {}) {
  return {.name = name, .type = ValueType::flag, .help = help, .aliases = aliases};
}

Parameter place_named(std::string_view name, std::string_view help, std::string_view aliases = {}) {
  return {.name = name, .help = help, .aliases = aliases, .positional = true, .required = true};
}

Parameter remote_path() { return place_named("path", "Path on the host"); }
Parameter dry_run() { return switch_named("dry_run", "Say what would change, and change nothing"); }

Parameter in_place() {
  return switch_named(
      "in_place", "Overwrite a file that has hard links or that no rename can replace; not atomic");
}

Parameter check() {
  return {.name = "check", .help = "Run this command afterwards; if it fails, restore the file"};
}

Parameters with_common(Parameters own) {
  own.insert(own.end(), {switch_named("sudo", "Act as root, or as the host's sudo_user"),
                         {.name = "timeout",
                          .type = ValueType::duration,
                          .help = "Stop after this long",
                          .aliases = "-t"},
                         switch_named("cache", "Use a warm connection (--no-cache: a fresh one)"),
                         {.name = "cache_ttl",
                          .type = ValueType::duration,
                          .help = "Keep the connection this long unused"},
                         reason_parameter()});
  return own;
}

Parameters for_transfer(Parameters own) {
  own.insert(
      own.end(),
      {{.name = "exclude",
        .type = ValueType::texts,
        .help = "Leave out what matches this glob: a name, or a path from the tree's root"},
       switch_named("delete",
                    "Remove from the target tree what the source lacks; a download asks first"),
       switch_named("recursive", "Not needed: a directory is always taken whole"),
       dry_run(),
       wait_parameter()});
  return with_common(std::move(own));
}

void declare_transfers(std::vector<Operation>& all) {
  constexpr std::string_view kDetails =
      "A file goes to the target's name, or inside it if it is a directory. A directory becomes "
      "the "
      "target; it goes inside it if the target ends in a slash and the source does not. Missing "
      "parents are made, unchanged files are skipped, and an interrupted transfer resumes when "
      "repeated.\n\n"
      "Result: local, remote, files, bytes, overwritten, unchanged, removed, removed_paths, "
      "skipped and "
      "resumed_bytes. With --dry-run: create, overwrite and remove list the paths.";
  const auto local = place_named("local", "File or directory on this machine", "-l");
  const auto remote = place_named("remote", "File or directory on the host", "-r");
  all.push_back({.name = "upload",
                 .aliases = {"push", "put"},
                 .group = HelpGroup::files,
                 .access = Access::agent,
                 .summary = "Copy a file or a tree to one host or many",
                 .details = kDetails,
                 .parameters = with_fleet_parameters(
                     for_transfer({target_parameter(), local, remote, in_place()})),
                 .examples = {"sshgate upload web-1 ./app.tar.gz /tmp/",
                              "sshgate upload tag:web ./dist /srv/www --exclude '*.map' --delete"},
                 .may_become_job = true,
                 .keeps_front = true});
  all.push_back({.name = "download",
                 .aliases = {"pull", "get"},
                 .group = HelpGroup::files,
                 .access = Access::agent,
                 .summary = "Copy a file or a tree from a host",
                 .details = kDetails,
                 .parameters = for_transfer({host_parameter(), remote, local}),
                 .examples = {"sshgate download web-1 /var/log/app.log ./logs/"},
                 .may_become_job = true,
                 .keeps_front = true});
}

void declare_readers(std::vector<Operation>& all) {
  auto directory = remote_path();
  directory.help = "Path on the host; `.` is the login directory";
  all.push_back({.name = "ls",
                 .group = HelpGroup::files,
                 .access = Access::agent,
                 .summary = "List a directory on a host",
                 .details = "Result: path, total, and entries with name, type, size, mode, uid, "
                            "gid, modified and a link's target.",
                 .parameters = with_common({host_parameter(), directory}),
                 .examples = {"sshgate ls web-1 /etc/nginx"}});
  all.push_back(
      {.name = "read",
       .group = HelpGroup::files,
       .access = Access::agent,
       .summary = "Show a file on a host, or some of its lines",
       .details =
           "Secrets are redacted; `download` gives the exact bytes. A JSON answer holds up to "
           "32 KiB and says which lines come next.\n\n"
           "Result: path, size, content, first_line, last_line, truncated and redactions.",
       .parameters = with_common(
           {host_parameter(),
            remote_path(),
            {.name = "lines", .help = "Only these lines, counted from 1: 10:20, 10: or 10"},
            {.name = "tail", .type = ValueType::integer, .help = "Only so many last lines"}}),
       .examples = {"sshgate read web-1 /etc/nginx/nginx.conf --lines 1:40",
                    "sshgate read web-1 /var/log/syslog --tail 100"}});
}

Parameters edit_parameters() {
  return with_common(
      {host_parameter(),
       remote_path(),
       {.name = "search", .help = "Exact text to find, which must occur once"},
       {.name = "regex", .help = "RE2 pattern to find; ^ and $ match at each line"},
       {.name = "replace",
        .help = "What replaces it; after --regex, $1 is a group",
        .aliases = "--with"},
       switch_named("all", "Replace every match"),
       {.name = "flags",
        .help = "For --regex: g (every match), i (any case), s (dot matches line feeds)"},
       {.name = "content", .help = "Lines to insert"},
       {.name = "insert_at",
        .type = ValueType::integer,
        .help = "Insert after this line; 0 is the top"},
       {.name = "after",
        .help = "Insert after the one line that has this text or pattern",
        .aliases = "--insert-after"},
       {.name = "before", .help = "Insert before that line", .aliases = "--insert-before"},
       {.name = "delete_lines",
        .help = "Delete these lines: 10 or 10:20",
        .aliases = "--delete-line"},
       {.name = "edits", .help = "JSON list of edits with the keys above, applied in order"},
       check(),
       in_place(),
       dry_run(),
       wait_parameter()});
}

void declare_writers(std::vector<Operation>& all) {
  all.push_back(
      {.name = "write",
       .group = HelpGroup::files,
       .access = Access::agent,
       .summary = "Create or replace a file on a host",
       .details =
           "The content comes from --content or standard input. An existing file keeps its "
           "mode and owner, and `undo` restores it.\n\nResult: path, changed, diff and undo.",
       .parameters = with_common({host_parameter(),
                                  remote_path(),
                                  {.name = "content", .help = "The file's whole text"},
                                  stdin_parameter(),
                                  {.name = "mode", .help = "Permission bits in octal, such as 640"},
                                  check(),
                                  in_place(),
                                  dry_run(),
                                  wait_parameter()}),
       .examples = {"sshgate write web-1 /srv/app/VERSION --content 1.4.2",
                    "sshgate write web-1 /etc/motd --sudo < motd"},
       .may_become_job = true,
       .stdin_stands_for = "content"});
  all.push_back(
      {.name = "edit",
       .aliases = {"ef", "edit-file"},
       .group = HelpGroup::files,
       .access = Access::agent,
       .summary = "Change part of a text file on a host",
       .details = "All or nothing: no match, or an ambiguous one, is an error. Line endings, mode, "
                  "owner, links and redacted secrets survive, and `undo` restores the file.\n\n"
                  "Result: path, changed, diff and undo; with --check also exit_code, stdout, "
                  "stderr and restored.",
       .parameters = edit_parameters(),
       .examples =
           {"sshgate edit web-1 /etc/nginx/nginx.conf --search 'gzip off' --replace 'gzip on' "
            "--sudo --check 'nginx -t'",
            "sshgate edit web-1 app.yml --regex 'version: \\d+' --with 'version: 2'"},
       .may_become_job = true});
  all.push_back({.name = "undo",
                 .group = HelpGroup::files,
                 .access = Access::agent,
                 .summary = "Take back a write, an edit or a transfer",
                 .details =
                     "Restores what it replaced, and removes what it added to a host. Refuses if a "
                     "file has changed since. An undo can itself be undone.\n\n"
                     "Result: the paths, in restored and removed.",
                 .parameters = {id_parameter(),
                                switch_named("force", "Restore even a file that has changed since"),
                                in_place(), dry_run(), reason_parameter()},
                 .examples = {"sshgate undo r_8f3k2m0x4c"}});
}

}  // namespace
}  // namespace file_verbs

void declare_files(std::vector<Operation>& all) {
  file_verbs::declare_transfers(all);
  file_verbs::declare_readers(all);
  file_verbs::declare_writers(all);
}

}  // namespace sshgate::api
