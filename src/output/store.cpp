#include "output/store.hpp"

#include <fcntl.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <set>

#include <fmt/format.h>

#include "base/json.hpp"
#include "base/os/file.hpp"
#include "base/text.hpp"
#include "output/secrets/characters.hpp"

// A stream is the file UID.ID.HOST.out or .err. Past its limit only its end is kept, in memory,
// and written to a second file when it closes: endless output costs no disk traffic.

namespace sshgate::output {
namespace {

constexpr std::string_view kTailSuffix = "-tail";
constexpr std::uint64_t kShortestTail = std::uint64_t{64} << 10U;
constexpr std::uint64_t kLongestTail = std::uint64_t{1} << 20U;
constexpr std::uint64_t kSweepsPerQuota = 8;

std::string request_prefix(unsigned uid, std::string_view id) {
  return fmt::format("{}.{}.", uid, id);
}

std::string stream_file_name(const OutputKey& key, Stream stream) {
  auto name =
      request_prefix(key.uid, key.id) + key.host + (stream == Stream::out ? ".out" : ".err");
  std::ranges::replace(name, '/', '_');
  return name;
}

// A line of JSON, then the bytes.
void read_tail_file(const std::string& path, StoredStream& stored) {
  const auto bytes = os::read_file(path, 4 * kLongestTail);
  if (!bytes) return;
  const std::size_t header_end = end_of_line(*bytes, 0);
  const auto header = parse_json_object(std::string_view{*bytes}.substr(0, header_end));
  if (!header || header_end == bytes->size()) return;
  stored.gone_bytes = static_cast<std::uint64_t>(integer_at(*header, "gone").value_or(0));
  stored.lines_before_tail = static_cast<std::uint64_t>(integer_at(*header, "lines").value_or(0));
  stored.tail = bytes->substr(header_end + 1);
}

}  // namespace

struct Store::State {
  std::string directory;
  StoreLimits limits;
  std::atomic<std::uint64_t> open_bytes = 0;  // On disk for streams that are still being written.

  std::mutex mutex;
  std::map<std::string, FileSpool*> open;
  std::uint64_t bytes_since_sweep = 0;
  std::size_t files_since_sweep = 0;
  Deadline next_sweep;
  std::future<void> sweeping;  // Last, so that it is waited for before the rest goes.

  [[nodiscard]] std::string path(std::string_view name) const {
    return fmt::format("{}/{}", directory, name);
  }
  [[nodiscard]] bool expired(const os::FileStamp& stamp) const {
    return Duration{unix_time_ms() - stamp.modified_ns / 1'000'000} > limits.age;
  }
  void count_closed(std::uint64_t bytes);
  void sweep();
};

class Store::FileSpool final : public Spool {
 public:
  FileSpool(std::shared_ptr<State> store, std::string name)
      : store_(std::move(store)), name_(std::move(name)) {
    const auto path = store_->path(name_);
    auto file = os::open_file(path, O_WRONLY | O_CREAT | O_EXCL);
    if (!file && os::make_private_directories(store_->directory)) {
      os::remove_path(path + std::string{kTailSuffix});
      os::remove_path(path);
      file = os::open_file(path, O_WRONLY | O_CREAT | O_EXCL);
    }
    if (file) file_ = std::move(*file);
    const std::lock_guard lock{store_->mutex};
    store_->open[name_] = this;
  }

  ~FileSpool() override {
    if (!tail_.empty()) {
      StoredStream end;
      describe(end);
      const auto header =
          to_json(json::object{{"gone", end.gone_bytes}, {"lines", end.lines_before_tail}});
      std::ignore = os::write_atomically(store_->path(name_) + std::string{kTailSuffix},
                                         header + '\n' + end.tail, os::Durability::cached);
    }
    store_->open_bytes -= head_bytes_;
    const std::lock_guard lock{store_->mutex};
    if (const auto self = store_->open.find(name_);
        self != store_->open.end() && self->second == this) {
      store_->open.erase(self);
    }
    store_->count_closed(head_bytes_);
  }

  void append(std::string_view bytes) override {
    const std::lock_guard lock{mutex_};
    lines_ += count_lines(bytes);
    size_ += bytes.size();
    const StoreLimits& limits = store_->limits;
    if (file_ && head_bytes_ + bytes.size() <= limits.stream_bytes &&
        store_->open_bytes + bytes.size() <= limits.total_bytes / 2 &&
        os::write_all(file_.get(), bytes)) {
      head_bytes_ += bytes.size();
      store_->open_bytes += bytes.size();
      return;
    }
    file_.reset();
    // Two halves take turns, so that no byte is moved twice.
    if (tail_.size() >= std::clamp(head_bytes_ / 128, kShortestTail, kLongestTail)) {
      older_tail_.swap(tail_);
      tail_.clear();
    }
    tail_.append(bytes);
  }

  void describe(StoredStream& stored) const {
    const std::lock_guard lock{mutex_};
    stored.head_bytes = head_bytes_;
    stored.tail = older_tail_ + tail_;
    stored.tail.erase(0, stored.tail.size() - std::min(stored.tail.size(), 2 * kLongestTail));
    stored.gone_bytes = size_ - head_bytes_ - stored.tail.size();
    stored.lines_before_tail = lines_ - count_lines(stored.tail);
  }

 private:
  std::shared_ptr<State> store_;
  std::string name_;
  mutable std::mutex mutex_;
  os::Fd file_;  // Closed once the head is complete.
  std::uint64_t size_ = 0;
  std::uint64_t lines_ = 0;
  std::uint64_t head_bytes_ = 0;
  std::string older_tail_;
  std::string tail_;
};

// Called with the mutex held.
void Store::State::count_closed(std::uint64_t bytes) {
  bytes_since_sweep += bytes;
  ++files_since_sweep;
  const bool due = bytes_since_sweep > limits.total_bytes / kSweepsPerQuota ||
                   files_since_sweep > limits.files / kSweepsPerQuota || Clock::now() > next_sweep;
  if (!due || (sweeping.valid() && sweeping.wait_for(Duration{0}) != std::future_status::ready)) {
    return;
  }
  bytes_since_sweep = 0;
  files_since_sweep = 0;
  next_sweep = Clock::now() + std::chrono::hours{1};
  sweeping = std::async(std::launch::async, [this] { sweep(); });
}

void Store::State::sweep() {
  std::vector<std::pair<os::FileStamp, std::string>> files;
  for (auto& name : os::list_directory(directory)) {
    const auto stamp = os::stamp_of(path(name));
    files.emplace_back(stamp, std::move(name));
  }
  std::ranges::sort(files, std::greater{}, [](const auto& file) { return file.first.modified_ns; });
  std::uint64_t bytes = 0;
  std::size_t count = 0;
  for (const auto& [stamp, name] : files) {
    bytes += stamp.size;
    if (++count <= limits.files && bytes <= limits.total_bytes && !expired(stamp)) continue;
    const std::lock_guard lock{mutex};
    if (open.contains(name)) continue;
    os::remove_path(path(name));
    os::remove_path(path(name) + std::string{kTailSuffix});
  }
}

Store::Store(const std::string& directory, StoreLimits limits) : state_(std::make_shared<State>()) {
  state_->directory = directory + "/v1";
  state_->limits = limits;
}

std::unique_ptr<Spool> Store::create(const OutputKey& key, Stream stream) const {
  return std::make_unique<FileSpool>(state_, stream_file_name(key, stream));
}

std::optional<StoredStream> Store::find(const OutputKey& key, Stream stream) const {
  const auto name = stream_file_name(key, stream);
  const auto path = state_->path(name);
  StoredStream stored;
  if (auto head = os::open_file(path, O_RDONLY)) stored.head = std::move(*head);
  {
    const std::lock_guard lock{state_->mutex};
    if (const auto spool = state_->open.find(name); spool != state_->open.end()) {
      spool->second->describe(stored);
      return stored;
    }
  }
  const auto stamp = os::stamp_of(path);
  if (!stored.head || state_->expired(stamp)) return std::nullopt;
  stored.head_bytes = stamp.size;
  read_tail_file(path + std::string{kTailSuffix}, stored);
  return stored;
}

std::vector<std::string> Store::hosts(unsigned uid, const std::string& id) const {
  const auto prefix = request_prefix(uid, id);
  std::set<std::string> hosts;
  for (const auto& name : os::list_directory(state_->directory)) {
    if (name.starts_with(prefix) && (name.ends_with(".out") || name.ends_with(".err"))) {
      hosts.insert(name.substr(prefix.size(), name.rfind('.') - prefix.size()));
    }
  }
  return {hosts.begin(), hosts.end()};
}

void Store::sweep() const { state_->sweep(); }

std::uint64_t count_lines(std::string_view bytes) {
  // Blocks of a fixed size with a one-byte sum, which compilers turn into vector instructions.
  constexpr std::size_t kBlock = 128;
  std::uint64_t lines = 0;
  for (; bytes.size() >= kBlock; bytes.remove_prefix(kBlock)) {
    const char* block = bytes.data();
    std::uint8_t in_block = 0;
    for (std::size_t at = 0; at < kBlock; ++at) in_block += block[at] == '\n' ? 1 : 0;
    lines += in_block;
  }
  return lines + static_cast<std::uint64_t>(std::ranges::count(bytes, '\n'));
}

}  // namespace sshgate::output
