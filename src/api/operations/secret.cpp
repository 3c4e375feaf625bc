#include "api/parameters.hpp"

namespace sshgate::api {

void declare_secret(std::vector<Operation>& all) {
  const Parameter name{.name = "name",
                       .help = "A host's name, or the name of a secret for `run --secret`",
                       .positional = true,
                       .required = true};
  const Parameter kind{.name = "kind",
                       .help = "Which secret (login for a host, named with --hosts)",
                       .choices = {"login", "sudo", "su", "passphrase", "named"}};
  all.push_back(
      {.name = "secret set",
       .group = HelpGroup::setup,
       .summary = "Keep a password, key passphrase or named secret in the vault",
       .details = "The value is asked for at the terminal, or read with --stdin; never from an "
                  "argument. A named secret can go only to the hosts that --hosts names.",
       .parameters = {name,
                      kind,
                      {.name = "hosts",
                       .type = ValueType::texts,
                       .help = "Where a named secret may be used: hosts, groups or tag:NAME",
                       .aliases = "--host"},
                      stdin_parameter()},
       .examples = {"sshgate secret set web-1", "sshgate secret set web-1 --kind sudo",
                    "sshgate secret set db-password --hosts tag:db --stdin < password.txt"}});
  all.push_back({.name = "secret ls",
                 .aliases = {"secret list"},
                 .group = HelpGroup::setup,
                 .summary = "List what the vault holds, without values",
                 .examples = {"sshgate secret ls"}});
  all.push_back({.name = "secret rm",
                 .aliases = {"secret remove"},
                 .group = HelpGroup::setup,
                 .summary = "Remove a secret",
                 .details = "--kind is needed only if the name has several.",
                 .parameters = {name, kind},
                 .examples = {"sshgate secret rm web-1 --kind sudo"}});
  all.push_back({.name = "secret seal",
                 .group = HelpGroup::setup,
                 .summary = "Encrypt the vault with the passphrase instead of a key file",
                 .details = "It then needs `secret unlock` after each start of the daemon.",
                 .examples = {"sshgate secret seal"}});
  all.push_back({.name = "secret unseal",
                 .group = HelpGroup::setup,
                 .summary = "Go back to a key file, so that the vault needs no unlocking",
                 .examples = {"sshgate secret unseal"}});
  all.push_back({.name = "secret unlock",
                 .group = HelpGroup::setup,
                 .summary = "Open a sealed vault until the daemon stops",
                 .examples = {"sshgate secret unlock"}});
  all.push_back({.name = "secret lock",
                 .group = HelpGroup::setup,
                 .summary = "Close a sealed vault again",
                 .examples = {"sshgate secret lock"}});
}

}  // namespace sshgate::api
