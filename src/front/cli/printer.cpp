#include "front/cli/printer.hpp"

#include <unistd.h>

#include <algorithm>

#include <fmt/core.h>

#include "base/os/terminal.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"

namespace sshgate::cli {
namespace {

// Why a call did not succeed is never filtered out. The choice applies to each host of a fleet too.
json::object only_fields(const json::object& all, const std::vector<std::string>& fields) {
  auto wanted = fields;
  if (text_at(all, "status") != "ok")
    wanted.insert(wanted.end(), {"id", "status", "reason", "next"});
  json::object chosen;
  for (const auto& field : all) {
    if (std::ranges::find(wanted, std::string_view{field.key()}) != wanted.end()) {
      chosen[field.key()] = field.value();
    }
  }
  if (chosen.contains("results") || array_at(all, "results").empty()) return chosen;
  wanted = fields;
  wanted.emplace_back("host");
  auto& results = chosen["results"].emplace_array();
  for (const auto& result : array_at(all, "results")) {
    if (result.is_object()) results.emplace_back(only_fields(result.get_object(), wanted));
  }
  return chosen;
}

}  // namespace

Printer::Printer(const json::object& globals)
    : json_(flag_at(globals, "json") || globals.contains("fields")),
      remote_exit_status_(flag_at(globals, "exit_status")),
      fields_(split_list(text_at(globals, "fields"))) {}

client::Listener Printer::listener() {
  return {
      .output = [this](Stream stream, std::string_view bytes) { write(stream, bytes); },
      .note = [this](std::string_view text) { say(text); },
      .progress = [this](auto done, auto total, auto text) { draw_progress(done, total, text); }};
}

void Printer::write(Stream stream, std::string_view bytes) {
  if (std::exchange(bar_drawn_, false)) write(Stream::err, "\r\x1b[K");
  if (bytes.empty()) return;
  const auto written = os::write_all(stream == Stream::out ? STDOUT_FILENO : STDERR_FILENO, bytes);
  if (stream == Stream::err) {
    mid_line_ = !bytes.ends_with('\n') && !bytes.starts_with('\r');
  } else if (!written) {
    stdout_failure_ = written.error();
  }
}

void Printer::say(std::string_view text) {
  if (text.empty()) return;
  write(Stream::err, fmt::format("{}sshgate: {}\n", mid_line_ ? "\n" : "", printable_lines(text)));
}

void Printer::draw_progress(std::uint64_t done, std::uint64_t total, std::string_view text) {
  constexpr std::uint64_t kWidth = 24;
  if (::isatty(STDERR_FILENO) == 0) return;
  std::string bar;
  if (total > 0) {
    done = std::min(done, total);
    bar = fmt::format("[{:<{}}] {:>3}% ", std::string(done * kWidth / total, '#'), kWidth,
                      done * 100 / total);
  }
  write(Stream::err, "\r" + bar + printable(text.substr(0, 46)));
  bar_drawn_ = true;
}

json::object Printer::chosen_fields(const api::Answer& answer) const {
  return only_fields(api::public_json(answer), fields_);
}

int Printer::print(const api::Answer& answer) {
  constexpr int kUnfaithfulCopy = 3;
  constexpr int kNoRemoteCode = 255;  // As ssh has it.
  if (json_) {
    const auto text = fields_.empty() ? api::public_text(answer) : to_json(chosen_fields(answer));
    write(Stream::out, text + '\n');
    if (text == "{}")
      say("the answer has none of those fields; leave --fields out to see them all");
  } else {
    write(Stream::out, answer.text);
    write(Stream::err, answer.error_text);
    for (const auto& note : answer.notes) say(note);
    say(answer.reason);
    if (!answer.next.empty()) say("next: " + answer.next);
  }
  if (stdout_failure_) {
    say(stdout_failure_->cause + " (stdout), so output was lost");
    if (answer.status == api::Status::ok) return api::exit_code_of(api::Status::failed);
  }
  if (answer.status == api::Status::ok && answer.altered && !json_ && os::stdout_is_captured()) {
    say("stdout was cut or redacted, so it is no faithful copy; `--output FILE` gives one");
    return kUnfaithfulCopy;
  }
  if (remote_exit_status_ && answer.status == api::Status::failed) {
    const auto code = integer_at(answer.fields, "exit_code").value_or(0);
    return code > 0 && code < kNoRemoteCode ? static_cast<int>(code) : kNoRemoteCode;
  }
  return api::exit_code_of(answer.status);
}

}  // namespace sshgate::cli
