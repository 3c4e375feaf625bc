// What an operation returns, for every front.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/result.hpp"

namespace sshgate::api {

enum class Status { ok, failed, invalid, unknown, denied, pending, running, timeout, unreachable };

[[nodiscard]] std::string_view name_of(Status status);
[[nodiscard]] std::optional<Status> status_named(std::string_view name);
[[nodiscard]] int exit_code_of(Status status);
[[nodiscard]] Status status_of(ErrorCode code);

struct Answer {
  Status status = Status::ok;
  std::string id;       // Of the request; the gate fills it in.
  json::object fields;  // The result as --json prints it, less id, status, reason, next and notes.
  std::string text;     // The same result for a plain call's stdout; unless it was streamed.
  std::string error_text;          // And for its stderr: a remote command's own.
  std::string reason;              // Why the status is not ok.
  std::string next;                // What to do about it.
  std::vector<std::string> notes;  // Worth knowing, whatever the status.
  bool altered = false;            // Plain stdout was cut or redacted, so is no faithful copy.
  // More fields, as the members of a JSON object without its braces. For a long result to the
  // command line, which then passes through unparsed instead of being rebuilt at every step.
  std::string serialised_fields;
};

// Leaves out the error's detail, which is for the operator alone.
[[nodiscard]] Answer answer_from(const Error& error);

// The one object that --json prints.
[[nodiscard]] json::object public_json(const Answer& answer);
[[nodiscard]] std::string public_text(Answer answer);  // The same, serialised.

// The whole answer, for the wire and for storage.
[[nodiscard]] json::object encode(const Answer& answer);
[[nodiscard]] Answer decode_answer(const json::object& encoded);

}  // namespace sshgate::api
