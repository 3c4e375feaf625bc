#include "ops/files/output_file.hpp"

#include <fmt/format.h>

#include "base/id.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "ops/files/undo.hpp"
#include "transfer/whole_file.hpp"

namespace sshgate::ops::files {

Result<std::unique_ptr<OutputFile>> OutputFile::prepare(gate::Call& call, const fleet::Fleet& fleet,
                                                        gate::Intent& intent) {
  if (!call.args.has("output")) return nullptr;
  const auto path = TRY(call.front.resolve_path(call.args.text("output")));
  intent.effects.emplace_back(gate::UseLocalPath{path, gate::UseLocalPath::Use::write});
  intent.details += "saves its output there, unredacted\n";
  call.job->update([](gate::Job::Summary& summary) { summary.keeps_front = true; });
  auto file = std::make_unique<OutputFile>(call, path);
  const auto judged = file->local_.info(path).value_or(FileInfo{});
  file->replaces_ = judged.exists();
  file->backup_.will_replace(path, judged, {.kind = FileKind::file});
  file->backup_.describe(intent, fleet.members.front().target->host);
  return file;
}

OutputFile::~OutputFile() {
  if (file_) local_.remove(part_);
}

Result<> OutputFile::open() {
  old_ = TRY(local_.info(path_));
  if (old_.exists() && old_.kind != FileKind::file) {
    return fail(ErrorCode::invalid,
                fmt::format("{} is a {}; nothing ran", printable(path_), name_of(old_.kind)),
                "give --output a file's name");
  }
  TRY(local_.make_parents(path_));
  part_ = part_path(path_, random_token(8));
  file_ = TRY(local_.open_one(part_, transfer::LocalFiles::Open::create));
  return {};
}

void OutputFile::write(std::string_view bytes) {
  if (!written_) return;
  written_ = transfer::write_at(file_.get(), size_, bytes, path_);
  if (!written_) call_.job->stop().request();
  size_ += bytes.size();
  hash_.update(bytes);
}

Result<> OutputFile::put_in_place() {
  TRY(transfer::confirm_written(file_.get(), path_));
  // An old file is backed up as it is now; one that has appeared was never judged.
  const auto expected = replaces_ ? TRY(local_.info(path_)) : FileInfo{};
  if (expected.exists()) TRY(backup_.take());
  TRY(local_.replace(path_, part_, transfer::attributes_replacing(old_, {}), expected));
  file_.reset();
  return {};
}

void OutputFile::finish(api::Answer& answer) {
  // `diff` and `grep` exit 1 with whole output, but a dump that failed must not replace a good one.
  const bool worth_keeping =
      answer.status == api::Status::ok ||
      (integer_at(answer.fields, "exit_code") && !old_.exists() && size_ > 0);
  if (written_ && !worth_keeping) {
    answer.notes.push_back(printable(path_) +
                           " was not written, since the command did not succeed");
    return;
  }
  if (const auto saved = written_.and_then([this] { return put_in_place(); }); !saved) {
    answer.status = api::Status::failed;
    answer.reason = "the command's output was not saved: " + saved.error().cause;
    answer.next = saved.error().next_step + "; the command has run, so check what it did";
    return;
  }
  answer.fields["output"] = path_;
  answer.fields["bytes"] = size_;
  answer.notes.push_back(fmt::format("saved {} to {}", format_size(size_), printable(path_)));
  if (backup_.settle(answer)) answer.notes.push_back(how_to_undo(call_));
  call_.job->add_to_record("output_sha256", json::value(hash_.hex()));
}

}  // namespace sshgate::ops::files
