#include "gate/record_store.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <functional>

#include "api/frames.hpp"
#include "base/utf8.hpp"

namespace sshgate::gate {
namespace {

constexpr std::int64_t kRecordVersion = 1;
constexpr std::string_view kRecordSuffix = ".json";

}  // namespace

std::string RecordStore::path_of(const std::string& id) const {
  return directory_ + '/' + id + std::string{kRecordSuffix};
}

Result<> RecordStore::save(const std::string& id, json::object record,
                           os::Durability durability) const {
  record["version"] = kRecordVersion;
  TRY(os::make_private_directories(directory_));
  return os::write_atomically(path_of(id), to_exact_json(record) + '\n', durability);
}

std::optional<json::object> RecordStore::load(const std::string& id) const {
  auto record = os::read_file(path_of(id), api::kMaxFrameBytes).and_then(parse_exact_json);
  if (!record || integer_at(*record, "version") != kRecordVersion) return std::nullopt;
  return *std::move(record);
}

std::vector<json::object> RecordStore::load_all() const {
  std::vector<json::object> records;
  for (const auto& name : os::list_directory(directory_)) {
    if (!name.ends_with(kRecordSuffix)) continue;
    if (auto record = load(name.substr(0, name.size() - kRecordSuffix.size()))) {
      records.push_back(*std::move(record));
    }
  }
  return records;
}

Result<> RecordStore::remove(const std::string& id) const {
  const auto directory = TRY(os::open_file(directory_, O_RDONLY | O_DIRECTORY));
  if ((::unlink(path_of(id).c_str()) != 0 && errno != ENOENT) || ::fsync(directory.get()) != 0) {
    return os::system_failure("remove " + printable(path_of(id)));
  }
  return {};
}

void RecordStore::prune(Duration age, std::size_t count) const {
  std::vector<std::pair<std::int64_t, std::string>> files;
  for (const auto& name : os::list_directory(directory_)) {
    std::string path = directory_ + '/' + name;
    const std::chrono::nanoseconds modified{os::stamp_of(path).modified_ns};
    files.emplace_back(std::chrono::duration_cast<Duration>(modified).count(), std::move(path));
  }
  std::ranges::sort(files, std::greater{});
  const auto oldest_kept = unix_time_ms() - age.count();
  for (std::size_t rank = 0; rank < files.size(); ++rank) {
    if (rank >= count || files[rank].first < oldest_kept) os::remove_path(files[rank].second);
  }
}

}  // namespace sshgate::gate
