// A backup is one file: the old contents back to back, a JSON index, and the index's offset.
#include "transfer/backups.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "base/id.hpp"
#include "base/json.hpp"
#include "base/os/file.hpp"
#include "base/os/tree.hpp"
#include "base/text.hpp"
#include "transfer/journal.hpp"
#include "transfer/local_files.hpp"

namespace sshgate::transfer {
namespace {

constexpr std::int64_t kBackupVersion = 1;
constexpr std::size_t kOffsetDigits = 20;
constexpr Retention kBackupRetention{std::chrono::days{14}, 1000, std::uint64_t{1} << 30U};

json::value encode_info(const FileInfo& info) {
  if (!info.exists()) return nullptr;
  return {{"size", info.size},
          {"modified", info.modified},
          {"mode", info.mode},
          {"uid", info.uid},
          {"gid", info.gid}};
}

FileInfo decode_info(const json::object& fields) {
  if (fields.empty()) return {};
  const auto number = [&](std::string_view key) { return integer_at(fields, key).value_or(0); };
  return {.size = static_cast<std::uint64_t>(number("size")),
          .modified = number("modified"),
          .uid = static_cast<std::uint32_t>(number("uid")),
          .gid = static_cast<std::uint32_t>(number("gid")),
          .mode = static_cast<std::uint16_t>(number("mode")),
          .kind = FileKind::file};
}

Failure damaged_backup() {
  return fail(ErrorCode::failed, "the backup is damaged, or from a newer sshgate",
              "restore the file another way");
}

Result<Backup> read_backup(const std::string& path) {
  Backup backup;
  backup.contents = TRY(os::open_file(path, O_RDONLY));
  const auto size = os::info_of(backup.contents.get()).size;
  if (size < kOffsetDigits) return damaged_backup();
  std::string text;
  TRY(read_at(backup.contents.get(), size - kOffsetDigits, kOffsetDigits, text));
  const auto start = static_cast<std::uint64_t>(parse_integer(trim(text)).value_or(-1));
  if (start > size - kOffsetDigits) return damaged_backup();
  TRY(read_at(backup.contents.get(), start, size - kOffsetDigits - start, text));
  const auto index = parse_exact_json(text).value_or(json::object{});
  if (integer_at(index, "version") != kBackupVersion) return damaged_backup();
  backup.label = {text_at(index, "host"), text_at(index, "destination"),
                  static_cast<unsigned>(integer_at(index, "uid").value_or(-1)),
                  flag_at(index, "elevated")};
  backup.directories = texts_at(index, "directories");
  for (const auto& entry : array_at(index, "removed")) {
    const auto* fields = entry.if_object();
    if (fields == nullptr) return damaged_backup();
    backup.removed.push_back({text_at(*fields, "path"), decode_info(object_at(*fields, "before"))});
  }
  for (const auto& entry : array_at(index, "files")) {
    const auto* fields = entry.if_object();
    if (fields == nullptr) return damaged_backup();
    const auto& file = backup.files.emplace_back(
        SavedFile{text_at(*fields, "path"), decode_info(object_at(*fields, "before")),
                  decode_info(object_at(*fields, "after")), text_at(*fields, "after_sha256"),
                  static_cast<std::uint64_t>(integer_at(*fields, "offset").value_or(-1))});
    if (file.offset > start || file.before.size > start - file.offset) return damaged_backup();
  }
  if (backup.files.empty() && backup.removed.empty()) return damaged_backup();
  return backup;
}

}  // namespace

BackupWriter::BackupWriter(std::string directory, const std::string& request_id, BackupLabel label)
    : directory_(std::move(directory)),
      path_(fmt::format("{}/{}.{}", directory_, request_id, random_token(8))),
      label_(std::move(label)) {}

BackupWriter::~BackupWriter() {
  if (!committed_) discard();
}

Result<> BackupWriter::open() {
  if (file_) return {};
  TRY(os::make_private_directories(directory_));
  file_ = TRY(os::open_file(path_, O_WRONLY | O_CREAT | O_EXCL));
  return {};
}

Result<> BackupWriter::add(SavedFile file, std::string_view old_bytes) {
  const std::lock_guard lock{mutex_};
  TRY(open());
  TRY(write_at(file_.get(), size_, old_bytes, "the backup"));
  file.offset = std::exchange(size_, size_ + old_bytes.size());
  file.before.size = old_bytes.size();
  files_.push_back(std::move(file));
  return {};
}

Result<> BackupWriter::commit() { return empty() ? Result<>{} : append_index(true); }

Result<> BackupWriter::append_index(bool sync) {
  TRY(open());
  // Entry by entry: as one JSON value, a large tree's index would take many times the memory.
  auto index = to_exact_json({{"version", kBackupVersion},
                              {"host", label_.host},
                              {"destination", label_.destination},
                              {"uid", label_.caller_uid},
                              {"elevated", label_.elevated},
                              {"directories", to_array(directories_)}});
  index.back() = ',';
  index += R"("removed":[)";
  for (const auto& directory : removed_) {
    if (&directory != &removed_.front()) index += ',';
    index += to_exact_json({{"path", directory.path}, {"before", encode_info(directory.before)}});
  }
  index += R"(],"files":[)";
  for (const auto& file : files_) {
    if (&file != &files_.front()) index += ',';
    index += to_exact_json({{"path", file.path},
                            {"before", encode_info(file.before)},
                            {"after", encode_info(file.after)},
                            {"after_sha256", file.after_sha256},
                            {"offset", file.offset}});
  }
  index += fmt::format("]}}{:>{}}", size_, kOffsetDigits);
  TRY(write_at(file_.get(), size_, index, "the backup"));
  if (sync && ::fsync(file_.get()) != 0) return os::system_failure("write the backup");
  size_ += index.size();
  committed_ = true;
  prune(directory_, kBackupRetention);
  return {};
}

void BackupWriter::discard() {
  if (file_) os::remove_path(path_);
  file_.reset();
}

// The last index in the file counts. If another cannot be added, the first must do.
void BackupWriter::amend(Amendment amendment) {
  const auto is_untouched = [&](const auto& one) { return amendment.untouched.contains(one.path); };
  const auto dropped = std::erase_if(files_, is_untouched) + std::erase_if(removed_, is_untouched);
  if (dropped == 0 && amendment.left.empty() && amendment.added.empty() &&
      amendment.directories.empty()) {
    return;
  }
  for (auto& file : files_) {
    if (auto known = amendment.left.extract(file.path)) {
      file.after = known.mapped().after;
      file.after_sha256 = std::move(known.mapped().after_sha256);
    }
  }
  const bool holds_content = !empty();
  std::ranges::move(amendment.added, std::back_inserter(files_));
  directories_ = std::move(amendment.directories);
  if (!empty() && append_index(holds_content)) return;
  if (holds_content) {
    std::ignore = ::ftruncate(file_.get(), static_cast<off_t>(size_));
  } else {
    files_.clear();
    discard();
  }
}

Result<std::string> Backup::old_bytes(const SavedFile& file) const {
  std::string bytes;
  TRY(read_at(contents.get(), file.offset, file.before.size, bytes));
  return bytes;
}

Result<std::vector<Backup>> backups_of(const std::string& directory,
                                       const std::string& request_id) {
  prune(directory, kBackupRetention);
  std::vector<Backup> backups;
  for (const auto& name : os::list_directory(directory)) {
    if (name.starts_with(request_id + '.'))
      backups.push_back(TRY(read_backup(join_path(directory, name))));
  }
  return backups;
}

}  // namespace sshgate::transfer
