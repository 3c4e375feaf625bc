#include "api/answer.hpp"

#include <algorithm>
#include <array>

namespace sshgate::api {
namespace {

struct StatusRow {
  Status status;
  std::string_view name;
  int exit_code;
};

constexpr std::array kStatuses = {StatusRow{Status::ok, "ok", 0},
                                  StatusRow{Status::failed, "failed", 1},
                                  StatusRow{Status::invalid, "invalid", 2},
                                  StatusRow{Status::unknown, "unknown", 4},
                                  StatusRow{Status::denied, "denied", 6},
                                  StatusRow{Status::pending, "pending", 7},
                                  StatusRow{Status::running, "running", 8},
                                  StatusRow{Status::timeout, "timeout", 8},
                                  StatusRow{Status::unreachable, "unreachable", 9}};

const StatusRow& row_of(Status status) {
  return *std::ranges::find(kStatuses, status, &StatusRow::status);
}

}  // namespace

std::string_view name_of(Status status) { return row_of(status).name; }

int exit_code_of(Status status) { return row_of(status).exit_code; }

std::optional<Status> status_named(std::string_view name) {
  const auto* row = std::ranges::find(kStatuses, name, &StatusRow::name);
  return row == kStatuses.end() ? std::nullopt : std::optional{row->status};
}

Status status_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid:
      return Status::invalid;
    case ErrorCode::not_found:
    case ErrorCode::failed:
    case ErrorCode::cancelled:
      return Status::failed;
    case ErrorCode::denied:
      return Status::denied;
    case ErrorCode::pending:
      return Status::pending;
    case ErrorCode::timed_out:
      return Status::timeout;
    case ErrorCode::outcome_unknown:
      return Status::unknown;
    case ErrorCode::unreachable:
    case ErrorCode::host_key_unknown:
    case ErrorCode::host_key_refused:
    case ErrorCode::login_refused:
      return Status::unreachable;
  }
  return Status::failed;
}

Answer answer_from(const Error& error) {
  return {.status = status_of(error.code), .reason = error.cause, .next = error.next_step};
}

json::object public_json(const Answer& answer) {
  json::object object;
  if (!answer.id.empty()) object["id"] = answer.id;
  if (const auto* host = answer.fields.if_contains("host")) object["host"] = *host;
  object["status"] = name_of(answer.status);
  for (const auto& field : answer.fields) object.emplace(field.key(), field.value());
  if (!answer.serialised_fields.empty()) {
    const auto more = parse_json_object('{' + answer.serialised_fields + '}');
    if (more) object.insert(more->begin(), more->end());
  }
  if (!answer.reason.empty()) object["reason"] = answer.reason;
  if (!answer.next.empty()) object["next"] = answer.next;
  if (!answer.notes.empty()) object["notes"] = to_array(answer.notes);
  return object;
}

std::string public_text(Answer answer) {
  const std::string more = std::exchange(answer.serialised_fields, {});
  std::string text = to_json(public_json(answer));
  return more.empty() ? text : text.insert(text.size() - 1, ',' + more);
}

json::object encode(const Answer& answer) {
  return {{"status", name_of(answer.status)},
          {"id", answer.id},
          {"fields", answer.fields},
          {"text", answer.text},
          {"error_text", answer.error_text},
          {"reason", answer.reason},
          {"next", answer.next},
          {"notes", to_array(answer.notes)},
          {"altered", answer.altered},
          {"serialised_fields", answer.serialised_fields}};
}

Answer decode_answer(const json::object& encoded) {
  return {.status = status_named(text_at(encoded, "status")).value_or(Status::unknown),
          .id = text_at(encoded, "id"),
          .fields = object_at(encoded, "fields"),
          .text = text_at(encoded, "text"),
          .error_text = text_at(encoded, "error_text"),
          .reason = text_at(encoded, "reason"),
          .next = text_at(encoded, "next"),
          .notes = texts_at(encoded, "notes"),
          .altered = flag_at(encoded, "altered"),
          .serialised_fields = text_at(encoded, "serialised_fields")};
}

}  // namespace sshgate::api
