#include <algorithm>

#include "policy/catalogue/word_list.hpp"
#include "policy/guards/guards.hpp"
#include "policy/guards/invocation.hpp"

namespace sshgate::policy {
namespace {

// The first row that fits decides. `verb` and `second_verb` are matched against the leading
// operands, or `verb` against the options if it names some. In `phrase`, of the other operands:
// %a is all, %f the first, %r all but the first, %l the last and %b all but the last.
struct Phrasing {
  std::string_view programs;
  std::string_view verb;
  std::string_view phrase;
  std::string_view second_verb = {};
};

constexpr std::string_view kEngines = "docker podman nerdctl";
constexpr std::string_view kComposers = "docker-compose podman-compose";
constexpr std::string_view kInstallers =
    "apt apt-get aptitude dnf yum zypper apk snap pip pip3 npm yarn pnpm gem";

constexpr Phrasing kPhrasings[] = {
    {"rm rmdir unlink", "", "deletes %a"},
    {"shred", "", "destroys the contents of %a"},
    {"mv", "", "moves %b to %l"},
    {"rsync", "--delete", "copies %b to %l, deleting what else is there"},
    {"cp install rsync scp", "", "copies %b to %l"},
    {"ln", "", "makes %l a link to %b"},
    {"mkdir", "", "creates the directory %a"},
    {"touch", "", "creates or touches %a"},
    {"truncate", "", "changes the size of %a"},
    {"tee", "-a --append", "appends to %a"},
    {"tee", "", "overwrites %a"},
    {"sed perl", "-i --in-place", "edits %l in place"},
    {"chmod", "", "sets the mode of %r to %f"},
    {"chown chgrp", "", "gives %r to %f"},
    {"dd", "", "copies raw data (%a)"},
    {"tar", "-x --extract", "unpacks an archive"},
    {"unzip", "", "unpacks %f"},
    {"systemctl", "start", "starts %a"},
    {"systemctl", "stop kill", "stops %a"},
    {"systemctl", "restart try-restart reload-or-restart", "restarts %a"},
    {"systemctl", "reload", "reloads %a"},
    {"systemctl", "enable", "makes %a start at boot"},
    {"systemctl", "disable mask", "keeps %a from starting"},
    {"systemctl", "daemon-reload", "reloads systemd's configuration"},
    {"systemctl", "reboot", "reboots the host"},
    {"service rc-service", "", "tells the service %f to %r"},
    {"reboot", "", "reboots the host"},
    {"shutdown poweroff halt", "", "shuts down or reboots the host"},
    {"kill", "", "signals process %a"},
    {"pkill killall", "", "signals processes that match %a"},
    {kInstallers, "install add i", "installs %a"},
    {kInstallers, "remove purge uninstall erase del", "uninstalls %a"},
    {kInstallers, "autoremove", "uninstalls unused packages"},
    {"apt apt-get apk", "update", "refreshes the package lists"},
    {kInstallers, "upgrade update full-upgrade dist-upgrade", "upgrades packages %a"},
    {"dpkg rpm", "-i --install -U", "installs %a"},
    {kEngines, "run", "starts a new container (%a)"},
    {kEngines, "start", "starts the container %a"},
    {kEngines, "stop kill", "stops the container %a"},
    {kEngines, "restart", "restarts the container %a"},
    {kEngines, "rm", "removes the container %a"},
    {kEngines, "rmi", "removes the image %a"},
    {kEngines, "pull", "downloads the image %a"},
    {kEngines, "volume", "deletes the volume %a", "rm remove"},
    {kEngines, "system image container volume network builder", "deletes unused data", "prune"},
    {kEngines, "compose", "starts or recreates the services %a", "up"},
    {kEngines, "compose", "stops and removes the services %a", "down"},
    {kEngines, "compose", "restarts the services %a", "restart"},
    {kComposers, "up", "starts or recreates the services %a"},
    {kComposers, "down", "stops and removes the services %a"},
    {kComposers, "restart", "restarts the services %a"},
    {"kubectl oc", "delete", "deletes %a from the cluster"},
    {"kubectl oc", "apply create replace", "applies %a to the cluster"},
    {"kubectl oc", "scale", "scales %a"},
    {"kubectl oc", "rollout", "restarts the pods of %a", "restart"},
    {"git", "pull merge rebase checkout switch", "changes the work tree %a"},
    {"git", "reset restore clean", "may discard local changes %a"},
    {"git", "push", "pushes commits %a"},
    {"useradd adduser", "", "creates the user %a"},
    {"userdel deluser", "", "deletes the user %a"},
    {"usermod passwd chage", "", "changes the account %l"},
    {"crontab", "-r", "deletes the cron table"},
    {"crontab", "", "replaces the cron table"},
    {"mount", "", "mounts %a"},
    {"umount", "", "unmounts %a"},
    {"sysctl", "", "changes kernel settings %a"},
    {"iptables ip6tables nft ufw firewall-cmd", "", "may change the firewall"},
    {"curl wget", "", "sends a request over the network"},
};

using Operands = std::span<const Argument* const>;

std::string listing(Operands operands) {
  constexpr std::size_t kMostShown = 8;
  std::string text;
  for (const auto* word : operands.first(std::min(operands.size(), kMostShown))) {
    text += (text.empty() ? "" : " ") + word->text;
  }
  if (operands.size() > kMostShown) {
    text += " and " + std::to_string(operands.size() - kMostShown) + " more";
  }
  return text;
}

Operands selection(char letter, Operands operands) {
  if (operands.empty()) return operands;
  switch (letter) {
    case 'f':
      return operands.first(1);
    case 'r':
      return operands.subspan(1);
    case 'l':
      return operands.last(1);
    case 'b':
      return operands.first(operands.size() - 1);
    default:
      return operands;
  }
}

std::string filled_in(std::string_view phrase, Operands operands) {
  std::string text;
  for (auto mark = phrase.find('%'); mark != std::string_view::npos; mark = phrase.find('%')) {
    text += phrase.substr(0, mark);
    const auto words = listing(selection(phrase[mark + 1], operands));
    if (words.empty() && text.ends_with(' ')) text.pop_back();
    text += words;
    phrase.remove_prefix(mark + 2);
  }
  return text.append(phrase);
}

}  // namespace

std::string describe_effect(std::span<const Argument> words) {
  if (words.empty()) return {};
  const Invocation call{words};
  for (const auto& [programs, verb, phrase, second_verb] : kPhrasings) {
    if (!is_listed(call.program(), programs)) continue;
    if (verb.empty() || (verb.starts_with('-') && call.has_option(verb))) {
      return filled_in(phrase, call.operands());
    }
    if (!is_listed(call.operand(0), verb)) continue;
    if (second_verb.empty()) return filled_in(phrase, call.operands().subspan(1));
    if (is_listed(call.operand(1), second_verb)) {
      return filled_in(phrase, call.operands().subspan(2));
    }
  }
  return "runs " + std::string{call.program()};
}

}  // namespace sshgate::policy
