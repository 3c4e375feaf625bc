#include "audit/log.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <mutex>

#include <fmt/format.h>

#include "base/id.hpp"
#include "base/time.hpp"

// The log is written first and the head second, so a crash can leave the log ahead, never behind.
// A log that lacks the head's record is continued from the head all the same: the gap then stays
// in the chain for `verify` to find.

namespace sshgate::audit {
namespace {

constexpr std::size_t kLongestHead = 4096;

// Keeps other processes out; on the directory, since both files can be replaced.
class DirectoryLock {
 public:
  explicit DirectoryLock(int fd) : fd_(fd) {
    while (::flock(fd_, LOCK_EX) != 0 && errno == EINTR) {
    }
  }
  DirectoryLock(const DirectoryLock&) = delete;
  DirectoryLock& operator=(const DirectoryLock&) = delete;
  ~DirectoryLock() { ::flock(fd_, LOCK_UN); }

 private:
  int fd_;
};

Result<> truncate_to(int fd, std::uint64_t size) {
  if (::ftruncate(fd, static_cast<off_t>(size)) != 0) return os::system_failure("cut audit.log");
  return {};
}

Result<bool> ends_at_head(int fd, const Head& head) {
  if (head.sequence == 0) return true;
  const auto ending = ending_of(head);
  if (head.log_bytes < ending.size()) return false;
  return TRY(os::read_range({fd, head.log_bytes - ending.size(), head.log_bytes})) == ending;
}

Error cannot_audit(const Error& error) {
  return {.code = ErrorCode::failed,
          .cause = "the audit log cannot be written or read",
          .next_step = "ask the operator to check audit.log in sshgate's home, and its disk",
          .detail = error.cause};
}

}  // namespace

struct Log::State {
  std::string home;
  std::string log_path;
  std::string head_path;

  std::mutex mutex;
  os::Fd directory;
  std::shared_ptr<os::Fd> log;  // Shared with whoever is still syncing it.
  os::Fd head_file;
  std::uint64_t log_inode = 0;
  std::uint64_t head_inode = 0;
  Head head;

  // Runs `work` with both locks held and the files as `head` describes them.
  template <class Work>
  auto locked(Work work) -> decltype(work()) {
    const std::lock_guard lock{mutex};
    if (!directory) directory = TRY(os::open_file(home, O_RDONLY | O_DIRECTORY));
    const DirectoryLock others{directory.get()};
    const auto stamp = os::stamp_of(log_path);
    if (!log || stamp.inode != log_inode || stamp.size != head.log_bytes ||
        os::stamp_of(head_path).inode != head_inode) {
      if (auto opened = reopen(); !opened) {
        log.reset();
        return fail(opened.error());
      }
    }
    return work();
  }

  Result<> reopen();
  Result<std::uint64_t> catch_up(std::uint64_t size);
  Result<> save_head(const Head& next);
  Result<> write(const json::object& record);
};

Result<> Log::State::reopen() {
  log = std::make_shared<os::Fd>(TRY(os::open_file(log_path, O_RDWR | O_CREAT | O_APPEND)));
  head_file = TRY(os::open_file(head_path, O_RDWR | O_CREAT));
  const auto stamp = os::stamp_of(log_path);
  log_inode = stamp.inode;
  head_inode = os::stamp_of(head_path).inode;

  const auto saved = parse_head(TRY(os::read_range({head_file.get(), 0, kLongestHead})));
  const bool head_lost = !saved && head.sequence == 0 && stamp.size > 0;
  if (saved && saved->sequence >= head.sequence) head = *saved;
  const std::uint64_t torn_bytes = TRY(catch_up(stamp.size));
  if (!saved) TRY(truncate_to(head_file.get(), 0));
  // Before the head is saved, or a crash here would hide its loss.
  if (head_lost) TRY(write({{"event", kHeadLostEvent}}));
  if (torn_bytes > 0) TRY(write({{"event", "recovered"}, {"torn_bytes", torn_bytes}}));
  TRY(save_head(head));
  if (!saved && (::fdatasync(head_file.get()) != 0 || ::fsync(directory.get()) != 0)) {
    return os::system_failure("sync audit.head");
  }
  return {};
}

// Moves the head over the records that follow it, and drops a last write that was torn.
Result<std::uint64_t> Log::State::catch_up(std::uint64_t size) {
  const int fd = log->get();
  std::uint64_t torn_bytes = 0;
  if (TRY(ends_at_head(fd, head))) {
    TRY(os::for_each_line({fd, head.log_bytes, size}, kLongestRecord, [&](std::string_view line) {
      if (!line.ends_with('\n')) {
        if (head.log_bytes + line.size() == size) torn_bytes = line.size();
        return false;
      }
      const auto link = read_link(line.substr(0, line.size() - 1));
      if (!link || link->previous != head.hash) return false;
      head = {link->sequence, std::string{link->hash}, head.log_bytes + line.size()};
      return true;
    }));
  }
  head.log_bytes = size - torn_bytes;
  if (torn_bytes > 0) {
    TRY(truncate_to(fd, head.log_bytes));
  } else if (size > 0 && TRY(os::read_range({fd, size - 1, size})) != "\n") {
    TRY(os::write_all(fd, "\n"));
    ++head.log_bytes;
  }
  return torn_bytes;
}

Result<> Log::State::save_head(const Head& next) {
  const auto text = format_head(next);
  if (::pwrite(head_file.get(), text.data(), text.size(), 0) != static_cast<ssize_t>(text.size())) {
    return os::system_failure("write audit.head");
  }
  head = next;
  return {};
}

Result<> Log::State::write(const json::object& record) {
  Head next = head;
  const auto line = link_record(record, unix_time_ms(), next);
  if (line.size() > kLongestRecord) {
    return fail(ErrorCode::invalid, "an audit record is longer than 16 MiB", "");
  }
  auto written = os::write_all(log->get(), line).and_then([&] { return save_head(next); });
  if (!written) std::ignore = truncate_to(log->get(), head.log_bytes);
  return written;
}

Log::Log(std::string home_directory) : state_(std::make_unique<State>()) {
  state_->log_path = home_directory + "/audit.log";
  state_->head_path = home_directory + "/audit.head";
  state_->home = std::move(home_directory);
}

Log::~Log() = default;

Result<> Log::append(const json::object& record, os::Durability durability) {
  std::shared_ptr<os::Fd> file;
  TRY(state_
          ->locked([&] {
            file = state_->log;
            return state_->write(record);
          })
          .map_error(cannot_audit));
  // Outside the lock: a read's record need not wait for the disk, and syncs can share a flush.
  if (durability == os::Durability::synced && ::fdatasync(file->get()) != 0) {
    return fail(cannot_audit(os::system_failure("sync audit.log").value()));
  }
  return {};
}

Result<LogView> Log::view() {
  return state_->locked([&]() -> Result<LogView> {
    auto file = TRY(os::open_file(state_->log_path, O_RDONLY));
    return LogView{std::move(file), state_->head.log_bytes, state_->head};
  });
}

Result<std::optional<Repair>> Log::truncate_broken() {
  State& state = *state_;
  return state.locked([&]() -> Result<std::optional<Repair>> {
    const int fd = state.log->get();
    auto [intact, found] = TRY(verify_chain({fd, 0, state.head.log_bytes}, state.head));
    if (!found) return std::nullopt;
    const auto name = fmt::format("audit.log.{}-{}.bak", format_time(unix_time_ms()).substr(0, 10),
                                  random_token(6));
    Repair repair{.mended = *found,
                  .backup = state.home + '/' + name,
                  .kept_records = intact.sequence,
                  .removed_bytes = state.head.log_bytes - intact.log_bytes};
    std::error_code error;
    std::filesystem::copy_file(state.log_path, repair.backup, error);
    if (error || ::fsync(TRY(os::open_file(repair.backup, O_RDONLY)).get()) != 0) {
      return fail(ErrorCode::failed, "cannot back the audit log up, so it was left as it is",
                  "free some space in sshgate's home");
    }
    const json::object record{{"event", "repair"},
                              {"text", found->description},
                              {"backup", name},
                              {"removed_bytes", repair.removed_bytes},
                              {"last_seq_before", state.head.sequence},
                              {"last_hash_before", state.head.hash}};
    // The saved head changes only with the record, so no crash leaves a repair unrecorded.
    TRY(truncate_to(fd, intact.log_bytes));
    const Head before = std::exchange(state.head, intact);
    if (auto written = state.write(record); !written) {
      state.head = before;
      return fail(written.error());
    }
    if (::fdatasync(fd) != 0 || ::fdatasync(state.head_file.get()) != 0) {
      return os::system_failure("sync audit.log");
    }
    return repair;
  });
}

}  // namespace sshgate::audit
