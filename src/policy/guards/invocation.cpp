#include "policy/guards/invocation.hpp"

#include <algorithm>

#include "policy/catalogue/word_list.hpp"

namespace sshgate::policy {
namespace {

// Options whose value is the next word, which would otherwise pass for an operand.
std::string_view options_with_values(std::string_view program) {
  struct Row {
    std::string_view programs;
    std::string_view options;
  };
  static constexpr Row kRows[] = {
      {"docker podman nerdctl docker-compose",
       "-H --host -c --context --config -l --log-level --filter --file -p --project-name -t --time "
       "--project-directory --profile --env-file -e --env -u --user -w --workdir --name --network"},
      {"kubectl helm oc",
       "-n --namespace --context --kubeconfig --kube-context -l --selector -c --container -o"},
      {"systemctl", "-H --host -M --machine -s --signal -t --type --kill-whom --job-mode --when"},
      {"git", "-C -c -m --git-dir --work-tree"},
      {"shred", "-n --iterations -s --size --random-source"},
      {"truncate", "-s --size -r --reference"},
      {"touch", "-d --date -r --reference -t"},
      {"mkdir install", "-m --mode -o --owner -g --group"},
      {"rsync", "-e --rsh --exclude --include -f --filter"},
      {"sed", "-e --expression -f --file"},
      {"kill", "-s --signal -n"},
      {"pkill killall", "--signal -u --user"},
      {"apt apt-get", "-o --option -t --target-release"},
      {"useradd usermod", "-c -d -e -g -G -aG -p -s -u"},
      {"mount umount", "-o --options -t --types"},
  };
  const auto* row =
      std::ranges::find_if(kRows, [&](const Row& r) { return is_listed(program, r.programs); });
  return row == std::end(kRows) ? std::string_view{} : row->options;
}

bool spells_option(std::string_view given, std::string_view name) {
  if (given.starts_with("--")) return name.starts_with(given.substr(0, given.find('=')));
  return name.size() == 2 && given.find(name[1], 1) != std::string_view::npos;
}

}  // namespace

Invocation::Invocation(std::span<const Argument> words) : words_{words} {
  const auto with_values = options_with_values(program());
  bool options_ended = false;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string_view text = words[i].text;
    if (options_ended || text.size() < 2 || text.front() != '-') {
      operands_.push_back(&words[i]);
    } else if (text == "--") {
      options_ended = true;
    } else {
      options_.push_back(text);
      if (is_listed(text, with_values)) ++i;
    }
  }
}

std::string_view Invocation::operand(std::size_t index) const {
  return index < operands_.size() ? std::string_view{operands_[index]->text} : std::string_view{};
}

bool Invocation::has_option(std::string_view names) const {
  return std::ranges::any_of(options_, [names](std::string_view given) {
    return any_word(names, [given](std::string_view name) { return spells_option(given, name); });
  });
}

bool Invocation::has_operand(std::string_view names) const {
  return std::ranges::any_of(
      operands_, [names](const Argument* word) { return is_listed(word->text, names); });
}

}  // namespace sshgate::policy
