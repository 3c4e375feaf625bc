// What an operation says that it is about to do. The gate judges this, and nothing else.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "inventory/host.hpp"
#include "policy/policy.hpp"
#include "ssh/route.hpp"

namespace sshgate::gate {

// A host and the way to it. Effects point at one, which must outlive the call to admit.
struct Target {
  const inventory::Host* host = nullptr;
  ssh::Route route;
};

struct RunCommand {
  const Target* target = nullptr;
  policy::Command command;
};

struct UseRemotePath {
  const Target* target = nullptr;
  policy::PathAccess access;
};

// Connects, logs in, and runs only sshgate's own fixed probes, which change nothing.
struct Probe {
  const Target* target = nullptr;
  std::string purpose;  // For the audit log, unless it is to test the connection.
};

// Something on a host that is neither a command nor a path, such as a tunnel. The mode decides,
// as for a command that is not a read.
struct UseHost {
  const Target* target = nullptr;
  std::string description;  // "forwards 127.0.0.1:5432 to db.internal:5432".
  bool always_ask = false;  // It opens the operator's machine up, so `trusted` does not cover it.
};

struct UseLocalPath {
  enum class Use {
    read,
    write,
    discard,   // Write over what no backup can hold.
    redirect,  // Read where the caller's shell could as well have written `< file`.
  };
  std::string path;  // Absolute, links resolved: from Front::resolve_path.
  Use use = Use::read;
  bool recursive = false;
  const inventory::Host* source = nullptr;  // Of the new content. A trusted one may discard.

  [[nodiscard]] bool writes() const { return use == Use::write || use == Use::discard; }
};

// Allowed for the operator. Anyone else's waits for approval.
struct ChangeSetting {
  std::string description;  // Complete, with no secret: the approver decides on this alone.
};

using Effect = std::variant<RunCommand, UseRemotePath, Probe, UseHost, UseLocalPath, ChangeSetting>;

// Something that the same caller may do once, unasked, after this request was approved.
struct Sequel {
  std::string key;
  std::string description;  // For the approver.
};

struct SequelClaim {
  std::string request;  // Empty: it claims nothing.
  std::string key;
};

struct Intent {
  std::vector<Effect> effects;

  // More for the approver, such as a diff or what a tree would overwrite. An approval binds it.
  std::string details;
  // Also bound, but not shown: the hashes of files, say.
  std::string fingerprint;

  bool uses_input = false;  // An approval binds Call::input, which is stored until it runs.
  bool reads_only = false;  // Deny unless every effect is a proven read that needs no approval.
  // Never carried out by the call that states it: it becomes a request, approved at once if
  // nothing in it asks, and `wait` runs it.
  bool deferred = false;
  // A denied host is left out of the permit and the others go on, instead of all being refused.
  bool hosts_stand_alone = false;

  std::vector<Sequel> sequels;
  SequelClaim sequel_to;  // Takes the place of an approval, never of a rule that denies.
};

}  // namespace sshgate::gate
