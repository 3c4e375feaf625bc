#include "ops/output/recording.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "ops/fleet/fold.hpp"

namespace sshgate::ops {
namespace {

struct StoredOutput : gate::Resident {
  explicit StoredOutput(gate::Services& services) : store(services.home.path("output")) {}
  output::Store store;
};

output::CaptureOptions capture_options(gate::Call& call, RecordingOptions options) {
  output::CaptureOptions capture{
      .redaction = options.redaction.value_or(call.settings->redaction),
      .max_bytes = call.settings->policy.options().max_output_bytes,
      .for_model = call.caller.origin.via == api::Via::mcp,
      .hash_whole = options.for_folding,
      .store = output_store(call.services),
      .key = {.uid = call.caller.uid, .id = call.job->id(), .host = std::move(options.host)}};
  if (options.may_stream && call.caller.origin.streams) {
    capture.forward = [&front = call.front, deadline = options.deadline](Stream stream,
                                                                         std::string_view bytes) {
      front.write(stream, bytes, deadline);
    };
  }
  return capture;
}

}  // namespace

struct Recording::Shared {
  explicit Shared(output::CaptureOptions options)
      : id(options.key.id),
        streams(options.forward != nullptr),
        for_model(options.for_model),
        capture(std::move(options)) {}

  output::Snapshot fill(api::Answer& answer) {
    auto snapshot = capture.snapshot();
    const auto& [out, err] = snapshot;
    const auto lacks_part = [&](const auto& stream) {
      return streams ? stream.cut : stream.truncated;
    };
    answer.fields["stdout"] = out.text;
    answer.fields["stderr"] = err.text;
    answer.fields["truncated"] = out.truncated || err.truncated;
    answer.fields["redactions"] = out.redactions + err.redactions;
    if (!out.whole_sha256.empty()) {
      answer.fields[fleet::kOutputDigest] = out.whole_sha256 + err.whole_sha256;
    }
    if (answer.status == api::Status::running) {  // From where `wait` goes on.
      answer.fields["stdout_bytes"] = out.bytes;
      answer.fields["stderr_bytes"] = err.bytes;
    }
    if (!streams) {
      answer.text = out.text;
      answer.error_text = err.text;
    }
    answer.altered = lacks_part(out) || out.redactions > 0;
    if (lacks_part(out) || lacks_part(err)) {
      answer.notes.push_back(fmt::format(
          "part of {} of output is left out; {}", format_size(out.bytes + err.bytes),
          for_model ? fmt::format("search it with ssh_request: action output, id {}, and grep, "
                                  "lines or tail",
                                  id)
                    : fmt::format(
                          "search it with `sshgate output {}` and --grep, --lines or --tail", id)));
    }
    return snapshot;
  }

  std::string id;
  bool streams;
  bool for_model;
  output::Capture capture;
};

Recording::Recording(gate::Call& call, RecordingOptions options)
    : add_to_progress_(std::exchange(options.add_to_progress, {})),
      shared_(std::make_shared<Shared>(capture_options(call, std::move(options)))),
      job_(call.job) {}

// The job may keep the capture, but it must not write to the front once the handler has returned.
Recording::~Recording() { shared_->capture.finish(); }

OutputSink Recording::sink() const {
  return [shared = shared_](Stream stream, std::string_view bytes) {
    shared->capture.write(stream, bytes);
  };
}

void Recording::report_progress() const {
  job_->report_progress_with([shared = shared_, add = add_to_progress_](api::Answer& answer) {
    shared->fill(answer);
    if (add) add(answer);
  });
}

void Recording::finish(api::Answer& answer) const {
  for (const auto& field : finish_host(answer)) job_->add_to_record(field.key(), field.value());
}

json::object Recording::finish_host(api::Answer& answer) const {
  shared_->capture.finish();
  const auto [out, err] = shared_->fill(answer);
  json::object record{{"stdout_bytes", out.bytes}, {"stdout_sha256", out.sha256}};
  if (err.bytes > 0) {
    record["stderr_bytes"] = err.bytes;
    record["stderr_sha256"] = err.sha256;
  }
  record["redactions"] = out.redactions + err.redactions;
  record["truncated"] = shared_->streams ? out.cut || err.cut : out.truncated || err.truncated;
  return record;
}

const output::Store& output_store(gate::Services& services) {
  return services.resident<StoredOutput>().store;
}

output::ExcerptStyle excerpt_style(const gate::Call& call) {
  const auto limit = call.settings->policy.options().max_output_bytes;
  return {.max_bytes =
              std::min<std::uint64_t>(limit.value_or(output::kAnswerBytes), output::kAnswerBytes),
          .for_model = call.caller.origin.via == api::Via::mcp};
}

}  // namespace sshgate::ops
