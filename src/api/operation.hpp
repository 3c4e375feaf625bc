// What the registry knows about one operation. Parsing, help, completions and MCP schemas all
// derive from it.
#pragma once

#include <string_view>
#include <vector>

namespace sshgate::api {

enum class ValueType {
  text,
  flag,  // --name and --no-name; absent when neither was given.
  integer,
  duration,  // Text as parse_duration reads it, or a number of seconds.
  texts,     // A repeatable option, or all remaining positional words.
  command,   // On the command line, one word is a shell line and several are an argument vector.
};

struct Parameter {
  std::string_view name;  // The JSON key. The option is --name, with '-' for '_'.
  ValueType type = ValueType::text;
  std::string_view help;
  std::string_view aliases;  // More spellings of the option: "-c,--connection".
  bool positional = false;   // May also be given by position, in the order declared.
  bool required = false;
  std::vector<std::string_view> choices;
  bool terminal_only = false;  // Refused unless it comes from the command line.
};

enum class Access {
  agent,
  // The operator's, but anyone else's call becomes a request that waits for approval.
  on_request,
  operator_only,
};

enum class HelpGroup { work, files, requests, hosts, policy, audit, setup };

struct Operation {
  std::string_view name;                  // "run", "host add".
  std::vector<std::string_view> aliases;  // Whole names: "exec", "inventory add".
  HelpGroup group = HelpGroup::work;
  Access access = Access::operator_only;
  std::string_view summary;  // One line, no full stop.
  std::string_view details;  // Further paragraphs for `help`, the result's fields among them.
  std::vector<Parameter> parameters;
  std::vector<std::string_view> examples;  // Whole command lines.

  // Runs though inventory.yaml or policy.yaml is broken or missing; Call::settings may be empty.
  bool needs_no_settings = false;
  // Past `wait` the caller is answered `running`, and the work goes on under the request's id.
  bool may_become_job = false;
  // The work asks the front for local files throughout, so as a job it keeps its front alive.
  bool keeps_front = false;
  // Carried out by `sshgate` itself, with no daemon (mcp, completions).
  bool runs_in_front = false;
  // With no daemon running, the answer is that none runs.
  bool starts_no_daemon = false;
  // The front returns only once the daemon has gone.
  bool ends_daemon = false;
  // Used by a front for its own ends: no verb, no tool, no help.
  bool internal = false;
  // Without this argument, the command line passes its standard input on unasked.
  std::string_view stdin_stands_for;

  [[nodiscard]] const Parameter* parameter(std::string_view wanted) const;
};

}  // namespace sshgate::api
